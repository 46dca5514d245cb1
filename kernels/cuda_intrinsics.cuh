// The few things that device code needs PTX or a compiler builtin for. A host compiler skips them,
// so that a simulator can bring its own.
#pragma once

#ifdef __CUDACC__

extern "C" __device__ __device_builtin__ void cudaGraphSetConditional(unsigned long long handle,
                                                                      unsigned value);

// Nanoseconds.
__device__ __forceinline__ long long DeviceClock() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// For words that other threads, or the host, write while the kernel runs.
__device__ __forceinline__ unsigned LoadRelaxed(const unsigned* word) {
  return *static_cast<const volatile unsigned*>(word);
}
__device__ __forceinline__ void StoreRelaxed(unsigned* word, unsigned value) {
  *static_cast<volatile unsigned*>(word) = value;
}
__device__ __forceinline__ unsigned ExchangeRelaxed(unsigned* word, unsigned value) {
  return atomicExch(word, value);
}

#endif
