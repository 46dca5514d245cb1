// Vectorised reductions inside elements: along their terms, or across neighbouring elements, the
// *lanes*. The order of the terms follows from their number alone. Follows loops.h and products.h.
#pragma once

#include "kernels/common/products.h"
#include "kernels/cpu/loops.h"

namespace reprise::kernels {

// Fold, for terms that cannot fail.
template <typename R, u32 kWork, typename Term>
REPRISE_INLINE auto FoldInStrips(Context& c, Solo, i64 begin, i64 end, Term term) {
  constexpr u64 kChunk = kWorkBetweenPolls / kWork / kStrip + 1;
  auto state = R::Identity();
  while (Length(begin, end) >= kStrip) {
    const i64 count = Minimum(Length(begin, end) / kStrip, kChunk) * kStrip;
    if (!c.Spend(count * kWork)) return R::Result(state);
    Accumulator<R> parts;
    const i64 stop = begin + count;
    do {
#pragma omp simd
      for (int slot = 0; slot < kStrip; ++slot)
        parts.Add(Solo{slot}, term(begin + slot), begin + slot);
      begin += kStrip;
    } while (begin < stop);
    state = R::Combine(state, parts.Collapse());
  }
  for (; begin < end; ++begin) {
    __asm__("");
    state = R::Combine(state, R::Lift(term(begin), begin));
  }
  return R::Result(state);
}

// FoldRow, with four sums that need not wait for each other.
template <typename R, typename Index, typename Term>
REPRISE_INLINE auto FoldLongRow(Context& c, Solo, i64 begin, i64 end, Term term) {
  typename R::State sums[4] = {};
  if (!c.Spend(Minimum<i64>(end - begin, kWorkBetweenPolls))) return sums[0];
  for (; begin + 4 <= end; begin += 4) {
    __asm__("");
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) sums[k] = R::Combine(sums[k], term(begin + k));
  }
  for (; begin < end; ++begin) sums[0] = R::Combine(sums[0], term(begin));
  return R::Combine(R::Combine(sums[0], sums[1]), R::Combine(sums[2], sums[3]));
}

// body(row, first, count) for up to kLanes neighbouring elements at a time.
template <int kLanes, typename Body>
REPRISE_INLINE void ForEachLanes(Context& c, i64 rows, i64 columns, Body body) {
  ForEachPartOfRow(c, rows, columns, [&](i64 row, i64 first, i64 end) {
    for (; first < end; first += kLanes) {
      if (!c.Spend(kLanes * c.weight)) return false;
      body(row, first, static_cast<int>(Minimum<i64>(end - first, kLanes)));
    }
    return true;
  });
}

// step(k), of `work` operations, over [begin, end).
template <typename Step>
REPRISE_INLINE void ForEachTerm(Context& c, i64 begin, i64 end, u32 work, Step step) {
  for (i64 stop = 0; begin < end && c.SpendOnStretch(begin, end, work, stop);) {
    for (; begin < stop; ++begin) step(begin);
  }
}

// The same where holds(k). Those are listed first, since a branch for each would be mispredicted.
template <typename Holds, typename Step>
REPRISE_INLINE void ForEachTerm(Context& c, i64 begin, i64 end, u32 work, Holds holds, Step step) {
  constexpr u32 kListed = 1024;
  while (begin < end && c.Spend(Minimum<u64>(u64{work} * kListed, kWorkBetweenPolls))) {
    const u32 count = Minimum<u64>(Length(begin, end), kListed);
    u32 listed[kListed];
    u64 found = 0;
#pragma GCC unroll 4
    for (u32 k = 0; k < count; ++k) {
      listed[found] = k;
      found += holds(begin + k);
    }
    for (u64 k = 0; k < found; ++k) step(begin + listed[k]);
    begin += count;
  }
}

// Memory delivers this many rows side by side much faster than one after another.
constexpr int kStreams = 4;

// step(k, lane), where each k is a row in memory.
template <typename Step>
REPRISE_INLINE void ForEachTermInLanes(Context& c, i64 begin, i64 end, u32 work, int count,
                                       Step step) {
  for (i64 stop = 0; begin < end && c.SpendOnStretch(begin, end, work, stop);) {
    for (; begin + kStreams <= stop; begin += kStreams) {
#pragma omp simd
      for (int lane = 0; lane < count; ++lane) {
#pragma GCC unroll 4
        for (int k = 0; k < kStreams; ++k) step(begin + k, lane);
      }
    }
    for (; begin < stop; ++begin) {
#pragma omp simd
      for (int lane = 0; lane < count; ++lane) step(begin, lane);
    }
  }
}

// The sums of kStreams lanes, each of which is a row in memory.
template <typename R>
class StreamStates {
 public:
  static constexpr int kSlots = 8;
  REPRISE_INLINE explicit StreamStates(int) {}
  template <typename T>
  REPRISE_INLINE void Add(int lane, int slot, T term) {
    states_.Add(lane * kSlots + slot, term, 0);
  }
  REPRISE_INLINE auto Result(int lane) const {
    auto state = R::Identity();
    for (int slot = 0; slot < kSlots; ++slot)
      state = R::Combine(state, states_.Get(lane * kSlots + slot));
    return R::Result(state);
  }

 private:
  States<R, kStreams * kSlots> states_;
};

// step(k, lane, slot)
template <typename Step>
REPRISE_INLINE void ForEachTermInStreams(Context& c, i64 begin, i64 end, u32 work, Step step) {
  constexpr int kSlots = StreamStates<Sum<f64>>::kSlots;
  const u64 chunk = kWorkBetweenPolls / work / kSlots + 1;
  while (Length(begin, end) >= kSlots) {
    const i64 count = Minimum(Length(begin, end) / kSlots, chunk) * kSlots;
    if (!c.Spend(count * work)) return;
    for (const i64 stop = begin + count; begin < stop; begin += kSlots) {
#pragma GCC unroll 4
      for (int lane = 0; lane < kStreams; ++lane) {
#pragma omp simd
        for (int slot = 0; slot < kSlots; ++slot) step(begin + slot, lane, slot);
      }
    }
  }
  for (; begin < end; ++begin) {
    __asm__("");
#pragma GCC unroll 4
    for (int lane = 0; lane < kStreams; ++lane) step(begin, lane, 0);
  }
}

// step(value, column) for the entries of a row.
template <typename Column, typename T, typename Step>
REPRISE_INLINE void ForEachTerm(RowGroups<Column, T> matrix, i64 row, Step step) {
  const u32 group = static_cast<u32>(row) / kRowsInGroup;
  const u32 lane = static_cast<u32>(row) % kRowsInGroup;
  for (i64 k = matrix.starts[group], end = matrix.starts[group + 1]; k < end; ++k) {
    const Entry entry = EntryAt(matrix.columns, k, lane);
    if (entry.present) step(matrix.values[k * kRowsInGroup + lane], row + entry.distance);
  }
}

template <typename Body>
REPRISE_INLINE void InLanes(int count, Body body) {
#pragma omp simd
  for (int lane = 0; lane < count; ++lane) body(lane);
}

}  // namespace reprise::kernels
