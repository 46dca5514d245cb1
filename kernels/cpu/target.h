// What the portable files of kernels/ need from a CPU. It uses the builtins that GCC and Clang
// share, since a system header would take longer to compile than the kernels.
#pragma once

#include "kernels/common/control.h"

#define REPRISE_KERNEL __attribute__((flatten, visibility("default")))
#define REPRISE_INLINE inline __attribute__((always_inline))
#define REPRISE_COLD inline __attribute__((cold, noinline))
#define REPRISE_MATH(name) __builtin_##name

namespace reprise::kernels {

// Which range of a launch this call is.
struct Place {
  int block;
  int blocks;
  f64* workspace = nullptr;  // kWorkspaceWords, from a multiple of 64 bytes
  REPRISE_INLINE bool leads() const { return block == 0; }
  REPRISE_INLINE bool alone() const { return blocks == 1; }
};

template <typename To, typename From>
REPRISE_INLINE To BitCast(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof(to));
  return to;
}

template <typename T>
REPRISE_INLINE T ReadOnly(const T* address) {
  return *address;
}

REPRISE_INLINE u32 LoadRelaxed(const u32* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
REPRISE_INLINE void StoreRelaxed(u32* word, u32 value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}
REPRISE_INLINE u32 ExchangeRelaxed(u32* word, u32 value) {
  return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
}

// Returns what was there before.
template <typename T>
REPRISE_INLINE T AtomicAdd(T* address, T addend) {
  if constexpr (T(1) / 2 == 0) {
    return __atomic_fetch_add(address, addend, __ATOMIC_RELAXED);
  } else {
    T seen;
    __atomic_load(address, &seen, __ATOMIC_RELAXED);
    for (T sum = seen + addend; !__atomic_compare_exchange(address, &seen, &sum, true,
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
      sum = seen + addend;
    return seen;
  }
}

REPRISE_INLINE void AtomicMax(i64* address, i64 value) {
  i64 seen = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(address, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
}

REPRISE_INLINE void Count(i64* counter) { ++*counter; }

// The host walks the plan, so there are no conditional nodes.
REPRISE_INLINE void SetConditional(u64, bool) {}

extern "C" int ReadClock(int clock, i64* time) __asm__("clock_gettime");

// Nanoseconds.
REPRISE_INLINE i64 DeviceClock() {
  constexpr int kMonotonic = 1;
  i64 time[2];
  ReadClock(kMonotonic, time);
  return time[0] * 1000000000 + time[1];
}

}  // namespace reprise::kernels
