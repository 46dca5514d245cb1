// In a resident kernel a block has the same elements in every pass, so it can keep those that no
// other block needs in shared memory. Follows cuda_sweeps.cuh and products.h.
#pragma once

#include "kernels/common/products.h"
#include "kernels/cuda/loops.cuh"

namespace reprise::kernels {

struct Share {
  i64 begin;
  i64 end;
};

// `each` is a multiple of kSliceRows.
REPRISE_INLINE Share ShareOf(i64 count, i64 each) {
  const i64 begin = Minimum<i64>(each * blockIdx.x, count);
  return {begin, Minimum(begin + each, count)};
}

// body(element, team)
template <typename Body>
REPRISE_INLINE void ForEachIn(Context& c, Share share, Body body) {
#pragma unroll 1
  for (i64 e = share.begin + threadIdx.x; e < share.end && c.Spend(c.weight); e += blockDim.x)
    body(e, Solo());
}

// Each thread copies the elements that it has in ForEachIn.
template <typename T>
REPRISE_INLINE void CopyShare(T* target, const T* source, Share share) {
#pragma unroll 1
  for (i64 e = share.begin + threadIdx.x; e < share.end; e += blockDim.x) target[e] = source[e];
}

// Copies the share of `array` to that byte of shared memory, and returns what stands for the array
// within the share. With `place` below 0 there is no room, and it stays where it is.
template <typename T>
REPRISE_INLINE T* Keep(const T* array, i64 place, Share share) {
  extern __shared__ u64 kept_words[];
  if (place < 0) return const_cast<T*>(array);
  T* const kept = Pointer<T>(reinterpret_cast<u64>(kept_words) + place - share.begin * sizeof(T));
  CopyShare(kept, array, share);
  return kept;
}

// The same for the slices of a share of rows.
template <typename Column, typename T>
REPRISE_INLINE Slices<Column, T> Keep(Slices<Column, T> matrix, i64 place, Share rows) {
  if (place < 0 || rows.begin == rows.end) return matrix;
  const Share slices = {rows.begin / kSliceRows, (rows.end - 1) / kSliceRows + 2};
  const i64 first = matrix.starts[slices.begin];
  const i64 last = matrix.starts[slices.end - 1];
  constexpr int kEach = kColumnsPerStep<Column>;
  const i64 columns = place + (last - first) * kSliceRows * sizeof(T);
  const i64 starts = columns + (last - first) * kEach * sizeof(Column);
  return {Keep(matrix.starts, starts, slices),
          Keep(matrix.columns, columns, {first * kEach, last * kEach}),
          Keep(matrix.values, place, {first * kSliceRows, last * kSliceRows})};
}

template <typename T>
REPRISE_INLINE void PutBack(T* array, const T* kept, Share share) {
  if (kept != array) CopyShare(array, kept, share);
}

}  // namespace reprise::kernels
