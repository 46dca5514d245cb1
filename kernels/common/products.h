// Sums over the rows of repacked matrices; see layouts.h. Follows reducers.h.
#pragma once

#include "kernels/common/layouts.h"
#include "kernels/common/reducers.h"

namespace reprise::kernels {

// Column is Diagonal, i16 or i32.
template <typename Column, typename T>
struct RowGroups {
  const i32* starts;  // the first step of each row group, and the number of steps
  const Column* columns;
  T* values;
};

template <typename Column>
constexpr int kColumnsPerStep = kRowsInGroup;
template <>
inline constexpr int kColumnsPerStep<Diagonal> = 1;

struct Entry {
  bool present;
  i32 distance;
};
REPRISE_INLINE Entry EntryAt(const Diagonal* columns, i64 step, u32 lane) {
  const Diagonal diagonal = columns[step];
  return {(diagonal.present >> lane & 1) != 0, diagonal.distance};
}
template <typename Distance>
REPRISE_INLINE Entry EntryAt(const Distance* columns, i64 step, u32 lane) {
  const Distance distance = columns[step * kRowsInGroup + lane];
  return {distance != kGap<Distance>, distance};
}

// Reduces term(value, column) over a row, in one thread.
template <typename R, typename Column, typename T, typename Term>
REPRISE_INLINE auto FoldGroupedRow(RowGroups<Column, T> matrix, i64 row, Term term) {
  const u32 group = static_cast<u32>(row) / kRowsInGroup;
  const u32 lane = static_cast<u32>(row) % kRowsInGroup;
  auto state = R::Identity();
  for (i32 step = matrix.starts[group], end = matrix.starts[group + 1]; step < end; ++step) {
    const Entry entry = EntryAt(matrix.columns, step, lane);
    const T value = matrix.values[i64{step} * kRowsInGroup + lane];
    // A gap reads column 0 for nothing. With a branch, each load would wait for the one before.
    const auto next =
        R::Combine(state, term(value, entry.present ? static_cast<i32>(row) + entry.distance : 0));
    state = entry.present ? next : state;
  }
  return state;
}

// Copies a row's entries, which start at `values`, into its row group.
template <typename Column, typename T>
REPRISE_INLINE void RepackRow(RowGroups<Column, T> matrix, i64 row, const T* values) {
  const u32 group = static_cast<u32>(row) / kRowsInGroup;
  const u32 lane = static_cast<u32>(row) % kRowsInGroup;
  for (i64 step = matrix.starts[group], end = matrix.starts[group + 1]; step < end; ++step)
    matrix.values[step * kRowsInGroup + lane] =
        EntryAt(matrix.columns, step, lane).present ? *values++ : 0;
}

// FoldRow, where the sums over a long row's pieces are in `pieces`.
template <typename R, typename Team, typename Term>
REPRISE_INLINE auto FoldSplitRow(Context& c, const typename R::State* pieces, Team team, i32 begin,
                                 i32 end, Term term) {
  if (end - begin <= kPieceEntries) return FoldRow<R, i32>(c, team, begin, end, term);
  const i32 first = begin / kPieceEntries;
  return FoldRow<R, i32>(c, team, first, (end - 1) / kPieceEntries + 1,
                         [&](i32 window) { return pieces[2 * window + (window == first)]; });
}

}  // namespace reprise::kernels
