// A block's workspace in shared memory, and its own copies there of small arrays that a prange
// block's items add to. All threads of the block call these. Follows loops.cuh.
#pragma once

#include "kernels/cuda/loops.cuh"

namespace reprise::kernels {

REPRISE_INLINE f64* Workspace() {
  __shared__ f64 workspace[kSharedWorkspaceWords];
  return workspace;
}

// Zeros, from `word` on.
template <typename T>
REPRISE_INLINE T* PrivateSums(const Context&, T*, i64 count, int word) {
  T* const sums = reinterpret_cast<T*>(Workspace() + word);
  __syncthreads();  // an earlier loop is done with the workspace
  for (i64 k = threadIdx.x; k < count; k += blockDim.x) sums[k] = 0;
  __syncthreads();
  return sums;
}

template <typename T>
REPRISE_INLINE void AddPrivateSums(T* array, const T* sums, i64 count) {
  __syncthreads();
  for (i64 k = threadIdx.x; k < count; k += blockDim.x) {
    if (sums[k] != 0) AtomicAdd(array + k, sums[k]);
  }
}

}  // namespace reprise::kernels
