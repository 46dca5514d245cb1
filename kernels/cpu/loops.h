// How a CPU runs a fused loop: each block takes a contiguous range, in strips that vectorise. The
// functions mean what those of loops.cuh and scans.cuh do.
#pragma once

#include "kernels/cpu/accumulators.h"

namespace reprise::kernels {

// A resident kernel runs in one thread, which has nobody to wait for.
struct GridBarrier {
  REPRISE_INLINE GridBarrier(u64, u32) {}
  REPRISE_INLINE u32 count() const { return 0; }
  template <bool kPublishes, typename... Accumulators>
  REPRISE_INLINE bool Join(bool alarm, Accumulators&...) const {
    return alarm;
  }
};

template <typename R>
REPRISE_INLINE auto Finish(u64 partials, int blocks) {
  auto state = R::Identity();
  for (int k = 0; k < blocks; ++k)
    state = R::Combine(state, Pointer<const typename R::State>(partials)[k]);
  return R::Result(state);
}

// Where the range of block `block` starts.
REPRISE_INLINE u64 RangeStart(int blocks, u64 count, int block) {
  return count / blocks * block + Minimum<u64>(count % blocks, block);
}

template <typename Body>
REPRISE_INLINE void Strips(i64 begin, i64 end, Body body) {
  for (; begin + kStrip <= end; begin += kStrip) {
#pragma omp simd
    for (int slot = 0; slot < kStrip; ++slot) body(begin + slot, Solo{slot});
  }
  // The empty statement keeps the compiler from vectorising the few that are left.
  for (; begin < end; ++begin) {
    __asm__("");
    body(begin, Solo());
  }
}

// The same for a body that adds to no accumulator, unless kReduces. Fewer are left over.
template <bool kReduces, typename Body>
REPRISE_INLINE void Stretch(i64 begin, i64 end, Body body) {
  if constexpr (kReduces) {
    Strips(begin, end, body);
  } else {
#pragma omp simd
    for (i64 k = begin; k < end; ++k) body(k, Solo());
  }
}

// body(first, end) for pieces of whole strips, between which it polls. False if it ended early.
template <typename Body>
REPRISE_INLINE bool Pieces(Context& c, i64 begin, i64 end, Body body) {
  const i64 length = i64{kWorkBetweenPolls / kStrip / (c.weight + 1) + 1} * kStrip;
  for (; begin < end; begin += length) {
    const i64 count = Minimum(end - begin, length);
    if (!c.Spend(count * c.weight)) return false;
    body(begin, begin + count);
  }
  return true;
}

template <typename Body>
REPRISE_INLINE void ForEach(Context& c, i64 count, Body body) {
  Pieces(c, RangeStart(c.place.blocks, count, c.place.block),
         RangeStart(c.place.blocks, count, c.place.block + 1),
         [&](i64 begin, i64 end) { Strips(begin, end, body); });
}

// body(row, first column, end) for this block's part of each row, until it returns false.
template <typename Body>
REPRISE_INLINE void ForEachPartOfRow(Context& c, i64 rows, i64 columns, Body body) {
  const i64 begin = RangeStart(c.place.blocks, rows * columns, c.place.block);
  const i64 end = RangeStart(c.place.blocks, rows * columns, c.place.block + 1);
  if (begin == end) return;
  for (i64 row = begin / columns; row * columns < end; ++row) {
    const i64 start = row * columns;
    if (!body(row, Maximum<i64>(begin - start, 0), Minimum(end - start, columns))) return;
  }
}

template <typename Body>
REPRISE_INLINE void ForEachItem(Context& c, u64 count, Body body) {
  const u64 end = RangeStart(c.place.blocks, count, c.place.block + 1);
  for (u64 e = RangeStart(c.place.blocks, count, c.place.block); e < end && c.Spend(c.weight); ++e)
    body(static_cast<i64>(e), Solo());
}

template <typename Body>
REPRISE_INLINE void ForEachTeam(Context& c, u64 count, int, Body body) {
  ForEachItem(c, count, body);
}

template <typename Index, typename Body>
REPRISE_INLINE void ForEachSegment(Context& c, i64 count, int, const Index*, Body body) {
  ForEachItem(c, count, body);
}

// Ranges have about the same number of rows plus entries.
template <typename Index, typename Body>
REPRISE_INLINE void ForEachRow(Context& c, i64 count, int, Rows<Index> rows, Body body) {
  const auto first_row = [&](int block) {
    const i64 work = RangeStart(c.place.blocks, count + rows.offsets[count], block);
    i64 low = 0;
    for (i64 high = count; low < high;) {
      const i64 middle = (low + high) / 2;
      if (middle + rows.offsets[middle] < work) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  };
  for (i64 row = first_row(c.place.block), end = first_row(c.place.block + 1);
       row < end && c.Spend(c.weight); ++row)
    body(row, Solo());
}

template <typename R, typename Term>
REPRISE_INLINE void ScanTotals(Context& c, i64 count, u64 totals, Term term) {
  if (c.place.block == c.place.blocks - 1) return;  // nothing comes after the last chunk
  Accumulator<R> total;
  ForEach(c, count, [&](i64 e, Solo team) { total.Add(team, term(e), 0); });
  total.Publish(c, totals);
}

template <typename R, bool kExclusive, typename Term, typename Store>
REPRISE_INLINE void Scan(Context& c, i64 count, u64 totals, int chunks, Term term, Store store) {
  for (int chunk = c.place.block; chunk < chunks; chunk += c.place.blocks) {
    auto before = Finish<R>(totals, chunk);
    for (i64 e = RangeStart(chunks, count, chunk), end = RangeStart(chunks, count, chunk + 1);
         e < end && c.Spend(c.weight); ++e) {
      const auto through = R::Combine(before, term(e));
      store(e, kExclusive ? before : through);
      before = through;
    }
  }
}

}  // namespace reprise::kernels
