// CUDA's built-ins for a host compiler. It stands in front of every simulated module, and includes
// no system header so that modules compile quickly. What it leaves out does not compile.
#pragma once

#include "tests/sim/abi.h"

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the names are CUDA's.
#define SIM_EXPORT extern "C" __attribute__((visibility("default")))

SIM_EXPORT reprise_sim::Runtime sim_runtime;
reprise_sim::Runtime sim_runtime;

using size_t = decltype(sizeof 0);

#define __device__
#define __global__
#define __host__
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))

#define threadIdx (::reprise_sim::Here()->thread_index)
#define blockIdx (::reprise_sim::Here()->block_index)
#define blockDim (::reprise_sim::Here()->block_size)
#define gridDim (::reprise_sim::Here()->grid_size)

namespace reprise_sim {

using Bits = unsigned long long;

// A thread's coordinates never change, which lets the compiler ask once.
[[gnu::const, gnu::noinline]] inline const Coordinates* Here() { return sim_runtime.coordinates(); }

// Puts a T behind the parameters that end at `end`, and returns its offset.
template <typename T>
constexpr size_t Place(size_t& end) {
  end = (end + alignof(T) - 1) / alignof(T) * alignof(T) + sizeof(T);
  return end - sizeof(T);
}

// The next two use braces, whose elements are evaluated from left to right.
template <typename... Ts>
struct Layout {
  size_t end = 0;
  Parameter parameters[sizeof...(Ts) + 1] = {{Place<Ts>(end), sizeof(Ts)}...};
};
template <typename... Ts>
constexpr Layout<Ts...> kLayout{};

template <auto kKernel, typename... Ts>
struct Call {
  explicit Call(const Ts&... values) { kKernel(values...); }
  static void Run(const void* arguments) {
    size_t end = 0;
    Call{*reinterpret_cast<const Ts*>(static_cast<const char*>(arguments) + Place<Ts>(end))...};
  }
};

template <auto kKernel, typename... Ts>
constexpr KernelEntry MakeEntry(void (*)(Ts...), unsigned max_threads = 0,
                                unsigned /*min_blocks*/ = 0) {
  static_assert(kLayout<Ts...>.end <= 4096, "a kernel's arguments take at most 4096 bytes");
  return {Call<kKernel, Ts...>::Run, kLayout<Ts...>.parameters, sizeof...(Ts),
          sizeof...(Ts) == 1 && (__is_class(Ts) && ...), max_threads};
}

template <typename T>
T& Shared(const void* site) {
  return *static_cast<T*>(sim_runtime.shared(site, sizeof(T)));
}

template <typename T>
[[gnu::always_inline]] inline T Shuffle(WarpOperation operation, unsigned mask, T value,
                                        unsigned distance) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8, "shuffles move 32 or 64 bits");
  if constexpr (sizeof(T) == 8) {
    const Bits bits = __builtin_bit_cast(Bits, value);
    return __builtin_bit_cast(T, sim_runtime.meet_warp(operation, mask, bits, distance));
  } else {
    const Bits bits = __builtin_bit_cast(unsigned, value);
    return __builtin_bit_cast(T, unsigned(sim_runtime.meet_warp(operation, mask, bits, distance)));
  }
}

template <typename T>
T AddRelaxed(T* address, T value) {
  T old, sum;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do {
    sum = old + value;
  } while (
      !__atomic_compare_exchange(address, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

}  // namespace reprise_sim

// The simulator's compiler adds the first for each kernel, and rewrites __shared__ declarations
// to the other two.
#define SIM_KERNEL(name, ...)                                     \
  SIM_EXPORT const ::reprise_sim::KernelEntry sim_kernel_##name = \
      ::reprise_sim::MakeEntry<name>(name __VA_OPT__(, ) __VA_ARGS__);
#define SIM_DYNAMIC_SHARED(name, ...) \
  auto* const name = static_cast<__VA_ARGS__*>(sim_runtime.dynamic_shared())
#define SIM_SHARED(name, ...)  \
  static char sim_site_##name; \
  auto& name = ::reprise_sim::Shared<__VA_ARGS__>(&sim_site_##name)

inline void __syncthreads(int line = __builtin_LINE()) { sim_runtime.meet_block(line, false); }
inline int __syncthreads_or(int predicate, int line = __builtin_LINE()) {
  return sim_runtime.meet_block(line, predicate != 0);
}
inline void __syncwarp(unsigned mask = ~0U) {
  sim_runtime.meet_warp(reprise_sim::WarpOperation::kSync, mask, 0, 0);
}
inline int __any_sync(unsigned mask, int predicate) {
  return sim_runtime.meet_warp(reprise_sim::WarpOperation::kAny, mask, predicate != 0, 0) != 0;
}
template <typename T>
T __shfl_sync(unsigned mask, T value, int lane) {
  return reprise_sim::Shuffle(reprise_sim::WarpOperation::kShuffle, mask, value, lane);
}
template <typename T>
T __shfl_xor_sync(unsigned mask, T value, int lane_mask) {
  return reprise_sim::Shuffle(reprise_sim::WarpOperation::kShuffleXor, mask, value, lane_mask);
}
template <typename T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta) {
  return reprise_sim::Shuffle(reprise_sim::WarpOperation::kShuffleUp, mask, value, delta);
}

template <typename T>
T __ldg(const T* address) {
  sim_runtime.read_only(address, sizeof(T));
  return *address;
}
template <typename T>
T __ldcg(const T* address) {
  return *address;
}

// CUDA's atomics order no other memory.
inline int atomicAdd(int* address, int value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}
inline unsigned atomicAdd(unsigned* address, unsigned value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}
inline unsigned long long atomicAdd(unsigned long long* address, unsigned long long value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}
inline float atomicAdd(float* address, float value) {
  return reprise_sim::AddRelaxed(address, value);
}
inline double atomicAdd(double* address, double value) {
  return reprise_sim::AddRelaxed(address, value);
}
inline long long atomicMax(long long* address, long long value) {
  long long seen = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(address, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
  return seen;
}
inline unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

// The contents of kernels/cuda/intrinsics.cuh.
inline void cudaGraphSetConditional(unsigned long long handle, unsigned value) {
  sim_runtime.set_conditional(handle, value);
}
inline long long DeviceClock() { return sim_runtime.clock(); }
inline unsigned LoadRelaxed(const unsigned* cell) {
  sim_runtime.poll();
  return __atomic_load_n(cell, __ATOMIC_RELAXED);
}
inline void StoreRelaxed(unsigned* cell, unsigned value) {
  __atomic_store_n(cell, value, __ATOMIC_RELAXED);
}
inline unsigned ExchangeRelaxed(unsigned* cell, unsigned value) {
  return __atomic_exchange_n(cell, value, __ATOMIC_RELAXED);
}
// Without kOrders, these still keep a later store from an earlier load. ThreadSanitizer has no such
// half order, so it is told of the whole.
template <bool kOrders>
[[gnu::noinline]] void Post(unsigned long long* slot, unsigned long long word, unsigned tag) {
  const unsigned long long mark = static_cast<unsigned long long>(tag) << 32;
  __atomic_store_n(slot, mark | (word & 0xffffffff), __ATOMIC_RELEASE);
  __atomic_store_n(slot + 1, mark | word >> 32, __ATOMIC_RELEASE);
  sim_runtime.posted(slot);
}
// Only the post that it returns orders memory, not the others that it sees while it waits.
template <bool kOrders, int kCount>
[[gnu::noinline]] void Await(const unsigned long long* slots, unsigned stride,
                             unsigned long long (&words)[kCount], unsigned& tag) {
  for (int k = 0; k < kCount; ++k) {
    const unsigned long long* const slot = slots + k * stride;
    while (__atomic_load_n(slot, __ATOMIC_RELAXED) >> 33 != tag / 2 ||
           __atomic_load_n(slot + 1, __ATOMIC_RELAXED) >> 33 != tag / 2) {
      sim_runtime.await(slot);
    }
    tag = __atomic_load_n(slot, __ATOMIC_RELAXED) >> 32;
    words[k] = (__atomic_load_n(slot, __ATOMIC_ACQUIRE) & 0xffffffff) |
               __atomic_load_n(slot + 1, __ATOMIC_ACQUIRE) << 32;
  }
}

// The process's own libm provides these when the module is loaded. CUDA overloads them for float.
#define SIM_MATH_1(name)                    \
  extern "C" double name(double) noexcept;  \
  extern "C" float name##f(float) noexcept; \
  inline float name(float x) { return name##f(x); }
#define SIM_MATH_2(name)                           \
  extern "C" double name(double, double) noexcept; \
  extern "C" float name##f(float, float) noexcept; \
  inline float name(float x, float y) { return name##f(x, y); }
extern "C" double fma(double, double, double) noexcept;
extern "C" float fmaf(float, float, float) noexcept;
// clang-format off
SIM_MATH_1(sqrt) SIM_MATH_1(fabs) SIM_MATH_1(rint) SIM_MATH_1(floor) SIM_MATH_1(ceil)
SIM_MATH_1(trunc) SIM_MATH_1(exp) SIM_MATH_1(expm1) SIM_MATH_1(log) SIM_MATH_1(log1p)
SIM_MATH_1(sin) SIM_MATH_1(cos) SIM_MATH_1(tan) SIM_MATH_1(asin) SIM_MATH_1(acos) SIM_MATH_1(atan)
SIM_MATH_1(sinh) SIM_MATH_1(cosh) SIM_MATH_1(tanh) SIM_MATH_1(erf) SIM_MATH_1(erfc)
SIM_MATH_1(acosh) SIM_MATH_1(asinh) SIM_MATH_1(atanh) SIM_MATH_1(cbrt) SIM_MATH_1(exp2)
SIM_MATH_1(tgamma) SIM_MATH_1(lgamma) SIM_MATH_1(log2) SIM_MATH_1(log10)
SIM_MATH_2(hypot) SIM_MATH_2(nextafter)
SIM_MATH_2(fmod) SIM_MATH_2(copysign) SIM_MATH_2(pow) SIM_MATH_2(atan2)
    // clang-format on
    // NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
