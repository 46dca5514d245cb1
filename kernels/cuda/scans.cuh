// Scans, and reductions over segments of unknown lengths, on a GPU. Follows loops.cuh.
//
// A scan is two kernels: the first reduces equal chunks, and the second scans each from the total
// of those before it. Unlike a single pass with look-back, that adds in the same order every time.
#pragma once

#include "kernels/cuda/loops.cuh"

namespace reprise::kernels {

// Where chunk `chunk` of `chunks` starts: on a whole warp's worth of elements.
REPRISE_INLINE i64 ChunkStart(i64 count, int chunks, int chunk) {
  const i64 length = (count / chunks + kWarp) / kWarp * kWarp;
  return Minimum(length * chunk, count);
}

template <typename R, typename Term>
REPRISE_INLINE void ScanTotals(Context& c, i64 count, u64 totals, Term term) {
  Accumulator<R> total;
  const i64 end = ChunkStart(count, gridDim.x, blockIdx.x + 1);
  for (i64 e = ChunkStart(count, gridDim.x, blockIdx.x) + threadIdx.x; e < end && c.Spend(c.weight);
       e += blockDim.x)
    total.Add(Solo(), term(e), 0);
  total.Publish(c, totals);
}

template <typename T>
REPRISE_INLINE T FromLane(T value, int lane) {
  return static_cast<T>(__shfl_sync(kWholeWarp, +value, lane));
}

// The value of the lane `distance` below, or the identity if there is none.
template <typename R, typename T>
REPRISE_INLINE T FromBelow(T value, u32 distance) {
  const T below = static_cast<T>(__shfl_up_sync(kWholeWarp, +value, distance));
  return threadIdx.x % kWarp >= distance ? below : R::Identity();
}

template <typename R, typename T>
REPRISE_INLINE T ScanWarp(T value) {
  for (u32 distance = 1; distance < kWarp; distance *= 2)
    value = R::Combine(FromBelow<R>(value, distance), value);
  return value;
}

// store(element, prefix). Each thread reads its elements before it stores them.
template <typename R, bool kExclusive, typename Term, typename Store>
REPRISE_INLINE void Scan(Context& c, i64 count, u64 totals, int chunks, Term term, Store store) {
  using T = typename R::State;
  constexpr int kRounds = 4;  // a warp takes this many times 32 neighbouring elements of a tile
  __shared__ T warps[kWarp];
  const u32 lane = threadIdx.x % kWarp;
  const u32 warp = threadIdx.x / kWarp;
  for (int chunk = blockIdx.x; chunk < chunks; chunk += gridDim.x) {
    T carry = Finish<R>(totals, chunk);
    const i64 end = ChunkStart(count, chunks, chunk + 1);
    for (i64 tile = ChunkStart(count, chunks, chunk); tile < end;
         tile += i64{kRounds} * blockDim.x) {
      const i64 first = tile + (warp * kRounds * kWarp + lane);
      T prefixes[kRounds];
      for (i64 k = 0; k < kRounds; ++k)
        prefixes[k] = first + k * kWarp < end ? term(first + k * kWarp) : R::Identity();
      T total = R::Identity();
      for (T& prefix : prefixes) {
        const T inclusive = ScanWarp<R>(prefix);
        prefix = R::Combine(total, kExclusive ? FromBelow<R>(inclusive, 1) : inclusive);
        total = R::Combine(total, FromLane(inclusive, kWarp - 1));
      }
      // The previous tile has read `warps`.
      if (Block().Any(!c.Spend(kRounds * c.weight))) return;
      if (lane == 0) warps[warp] = total;
      __syncthreads();
      const T through = ScanWarp<R>(lane < blockDim.x / kWarp ? warps[lane] : R::Identity());
      const T before = R::Combine(carry, FromLane(FromBelow<R>(through, 1), warp));
      for (i64 k = 0; k < kRounds; ++k) {
        if (first + k * kWarp < end) store(first + k * kWarp, R::Combine(before, prefixes[k]));
      }
      carry = R::Combine(carry, FromLane(through, kWarp - 1));
    }
  }
}

// ForEachTeam for segments that nothing bounds: one too long for its team gets a block.
template <typename Index, typename Body>
REPRISE_INLINE void ForEachSegment(Context& c, i64 count, int lanes, const Index* offsets,
                                   Body body) {
  const auto is_long = [&](i64 s) {
    return lanes <= kWarp &&
           static_cast<u64>(offsets[s + 1]) - static_cast<u64>(offsets[s]) > 128ULL * lanes;
  };
  ForEachTeam(c, count, lanes, [&](i64 s, auto team) {
    if (!is_long(s)) body(s, team);
  });
  // Neighbouring segments go to different blocks, since long ones tend to come together.
  for (i64 first = blockIdx.x; lanes <= kWarp && first < count; first += GridSize()) {
    const i64 mine = first + i64{threadIdx.x} * gridDim.x;
    if (!Block().Any(mine < count && is_long(mine))) continue;
#pragma unroll 1
    for (i64 s = first; s < Minimum<i64>(first + GridSize(), count); s += gridDim.x) {
      if (is_long(s)) body(s, Block());
    }
  }
}

}  // namespace reprise::kernels
