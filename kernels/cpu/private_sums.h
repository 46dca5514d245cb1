// A thread's own copy of a small array that a block's items add to. Follows arithmetic.h.
#pragma once

#include "kernels/common/arithmetic.h"
#include "kernels/cpu/target.h"

namespace reprise::kernels {

// Zeros in the workspace, from `word` on. A thread that is alone keeps the array itself.
template <typename T>
REPRISE_INLINE T* PrivateSums(const Context& c, T* array, i64 count, int word) {
  if (c.place.alone()) return array;
  T* const sums = reinterpret_cast<T*>(c.place.workspace + word);
  for (i64 k = 0; k < count; ++k) sums[k] = 0;
  return sums;
}

template <typename T>
REPRISE_INLINE void AddPrivateSums(T* array, const T* sums, i64 count) {
  for (i64 k = 0; sums != array && k < count; ++k) {
    if (sums[k] != 0) AtomicAdd(array + k, sums[k]);
  }
}

}  // namespace reprise::kernels
