// What the portable files of kernels/ need from a GPU.
#pragma once

#include "kernels/control.h"
#include "kernels/cuda_intrinsics.cuh"

#define REPRISE_INLINE __device__ __forceinline__
#define REPRISE_COLD __device__ __forceinline__
#define REPRISE_MATH(name) ::name

namespace reprise::kernels {

// Which part of a launch this thread is.
struct Place {
  REPRISE_INLINE bool leads() const { return blockIdx.x == 0 && threadIdx.x == 0; }
};

template <typename To, typename From>
REPRISE_INLINE To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  union {
    From from;
    To to;
  } both = {from};
  return both.to;
}

// For an array that no thread of this kernel writes.
template <typename T>
REPRISE_INLINE T ReadOnly(const T* address) {
  return __ldg(address);
}
REPRISE_INLINE bool ReadOnly(const bool* address) { return *address; }

// Tells a conditional node whether to run. There is none in `host` mode.
REPRISE_INLINE void SetConditional(u64 handle, bool run) {
  if (handle != 0) cudaGraphSetConditional(handle, run);
}

}  // namespace reprise::kernels
