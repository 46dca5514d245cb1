// How a CPU runs a fused loop over a matrix in row groups: one at a time, with its rows side by
// side in vectors. Follows loops.h and products.h.
#pragma once

#include "kernels/common/products.h"
#include "kernels/cpu/loops.h"

namespace reprise::kernels {

// body(first row, end)
template <typename Body>
REPRISE_INLINE void ForEachRowGroup(Context& c, i64 rows, Body body) {
  const i64 groups = (rows + kRowsInGroup - 1) / kRowsInGroup;
  const i64 end = RangeStart(c.place.blocks, groups, c.place.block + 1) * kRowsInGroup;
  for (i64 first = RangeStart(c.place.blocks, groups, c.place.block) * kRowsInGroup;
       first < end && c.Spend(kRowsInGroup * c.weight); first += kRowsInGroup)
    body(first, Minimum(first + kRowsInGroup, rows));
}

// Reduces term(row, value, column) over each row of the row group that starts at row `first`.
template <typename R, typename T, typename Term>
REPRISE_INLINE void FoldRowGroup(typename R::State (&states)[kRowsInGroup],
                                 RowGroups<Diagonal, T> matrix, i64 first, i64 rows, i64 columns,
                                 Term term) {
  for (auto& state : states) state = R::Identity();
  const i32* const starts = matrix.starts + static_cast<u64>(first) / kRowsInGroup;
  for (i64 step = starts[0]; step < starts[1]; ++step) {
    const Diagonal diagonal = matrix.columns[step];
    const T* const values = matrix.values + step * kRowsInGroup;
    const i64 column = first + diagonal.distance;
    const auto next = [&](i64 lane) {
      return R::Combine(states[lane], term(first + lane, values[lane], column + lane));
    };
    const u32 gaps = ~diagonal.present;
    if (gaps != 0 &&
        (column < 0 || column + kRowsInGroup > columns || first + kRowsInGroup > rows)) {
      for (u32 left = ~gaps; left != 0; left &= left - 1)
        states[__builtin_ctz(left)] = next(__builtin_ctz(left));
      continue;
    }
    // Masked stores are slow, so the gaps take part too, and then get their states back.
    typename R::State before[kRowsInGroup];
    for (u32 left = gaps; left != 0; left &= left - 1)
      before[__builtin_ctz(left)] = states[__builtin_ctz(left)];
#pragma omp simd
    for (i64 lane = 0; lane < kRowsInGroup; ++lane) states[lane] = next(lane);
    for (u32 left = gaps; left != 0; left &= left - 1)
      states[__builtin_ctz(left)] = before[__builtin_ctz(left)];
  }
}

}  // namespace reprise::kernels
