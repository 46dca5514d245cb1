// In a resident kernel a block has the same elements in every pass, so it can keep those that no
// other block needs in shared memory. Follows loops.cuh and products.h.
#pragma once

#include "kernels/common/products.h"
#include "kernels/cuda/loops.cuh"

namespace reprise::kernels {

struct BlockRange {
  i64 begin;
  i64 end;
};

// `each` is a multiple of kRowsInGroup.
REPRISE_INLINE BlockRange RangeOfBlock(i64 count, i64 each) {
  const i64 begin = Minimum<i64>(each * blockIdx.x, count);
  return {begin, Minimum(begin + each, count)};
}

// body(element, team)
template <typename Body>
REPRISE_INLINE void ForEachIn(Context& c, BlockRange range, Body body) {
#pragma unroll 1
  for (i64 e = range.begin + threadIdx.x; e < range.end && c.Spend(c.weight); e += blockDim.x)
    body(e, Solo());
}

// Each thread copies the elements that it has in ForEachIn.
template <typename T>
REPRISE_INLINE void CopyRange(T* target, const T* source, BlockRange range) {
#pragma unroll 1
  for (i64 e = range.begin + threadIdx.x; e < range.end; e += blockDim.x) target[e] = source[e];
}

// Copies the range of `array` to that byte of shared memory, and returns what stands for the array
// within the range. With `place` below 0 there is no room, and it stays where it is.
template <typename T>
REPRISE_INLINE T* Keep(const T* array, i64 place, BlockRange range) {
  extern __shared__ u64 kept_words[];
  if (place < 0) return const_cast<T*>(array);
  T* const kept = Pointer<T>(reinterpret_cast<u64>(kept_words) + place - range.begin * sizeof(T));
  CopyRange(kept, array, range);
  return kept;
}

// The same for the row groups of a range of rows.
template <typename Column, typename T>
REPRISE_INLINE RowGroups<Column, T> Keep(RowGroups<Column, T> matrix, i64 place, BlockRange rows) {
  if (place < 0 || rows.begin == rows.end) return matrix;
  const BlockRange groups = {rows.begin / kRowsInGroup, (rows.end - 1) / kRowsInGroup + 2};
  const i64 first = matrix.starts[groups.begin];
  const i64 last = matrix.starts[groups.end - 1];
  constexpr int kEach = kColumnsPerStep<Column>;
  const i64 columns = place + (last - first) * kRowsInGroup * sizeof(T);
  const i64 starts = columns + (last - first) * kEach * sizeof(Column);
  return {Keep(matrix.starts, starts, groups),
          Keep(matrix.columns, columns, {first * kEach, last * kEach}),
          Keep(matrix.values, place, {first * kRowsInGroup, last * kRowsInGroup})};
}

template <typename T>
REPRISE_INLINE void PutBack(T* array, const T* kept, BlockRange range) {
  if (kept != array) CopyRange(array, kept, range);
}

}  // namespace reprise::kernels
