// What the portable files of kernels/ need from a GPU.
#pragma once

#include "kernels/common/control.h"
#include "kernels/cuda/intrinsics.cuh"

#define REPRISE_INLINE __device__ __forceinline__
#define REPRISE_COLD __device__ __forceinline__
#define REPRISE_MATH(name) ::name

namespace reprise::kernels {

// Which part of a launch this thread is.
struct Place {
  REPRISE_INLINE bool leads() const { return blockIdx.x == 0 && threadIdx.x == 0; }
  REPRISE_INLINE bool alone() const { return false; }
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

// Returns what was there before.
template <typename T>
REPRISE_INLINE T AtomicAdd(T* address, T addend) {
  if constexpr (sizeof(T) >= sizeof(u32)) {
    return atomicAdd(address, addend);
  } else {
    // Through the word around it, which is inside the allocation: those end on whole words.
    const u32 byte = reinterpret_cast<u64>(address) % sizeof(u32);
    u32* word = reinterpret_cast<u32*>(reinterpret_cast<u8*>(address) - byte);
    const u32 mask = ((1U << 8 * sizeof(T)) - 1) << 8 * byte;
    const u32 shifted = static_cast<u32>(addend) << 8 * byte;
    u32 seen = LoadRelaxed(word);
    for (u32 old = ~seen; old != seen;) {
      old = seen;
      seen = atomicCAS(word, old, (old & ~mask) | ((old + shifted) & mask));
    }
    return static_cast<T>(seen >> 8 * byte);
  }
}

REPRISE_INLINE i64 AtomicAdd(i64* address, i64 addend) {
  return static_cast<i64>(atomicAdd(reinterpret_cast<u64*>(address), static_cast<u64>(addend)));
}

REPRISE_INLINE void AtomicMax(i64* address, i64 value) { atomicMax(address, value); }

// Adds 1, without waiting for a load.
REPRISE_INLINE void Count(i64* counter) { AtomicAdd(counter, i64{1}); }

// Tells a conditional node whether to run.
REPRISE_INLINE void SetConditional(u64 handle, bool run) {
  if (handle != kNoConditional) cudaGraphSetConditional(handle, run);
}

}  // namespace reprise::kernels
