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

// A slot is two words on a multiple of 16 bytes. Each has half of `word` below the tag, so it does
// not matter whether they arrive together. With kOrders on both sides, what the poster could see,
// whoever awaited it can.
template <bool kOrders>
__device__ __forceinline__ void Post(unsigned long long* slot, unsigned long long word,
                                     unsigned tag) {
  const unsigned long long mark = static_cast<unsigned long long>(tag) << 32;
  const unsigned long long low = mark | (word & 0xffffffff), high = mark | word >> 32;
  if constexpr (kOrders) {
    asm volatile("st.release.gpu.v2.u64 [%0], {%1, %2};" ::"l"(slot), "l"(low), "l"(high)
                 : "memory");
  } else {
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(slot), "l"(low), "l"(high)
                 : "memory");
  }
}
// Waits for `tag` in one poster's slots, which are `stride` words apart, but for its lowest bit,
// which it takes from the poster. The loads of one poll are in flight together.
template <bool kOrders, int kCount>
__device__ __forceinline__ void Await(const unsigned long long* slots, unsigned stride,
                                      unsigned long long (&words)[kCount], unsigned& tag) {
  unsigned long long low, high;
  for (bool all = false; !all;) {
    all = true;
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      const unsigned long long* const slot = slots + k * stride;
      if (kOrders && k == kCount - 1) {
        asm volatile("ld.acquire.gpu.v2.u64 {%0, %1}, [%2];"
                     : "=l"(low), "=l"(high)
                     : "l"(slot)
                     : "memory");
      } else {
        asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
                     : "=l"(low), "=l"(high)
                     : "l"(slot)
                     : "memory");
      }
      all &= (low >> 33 == tag / 2) & (high >> 33 == tag / 2);
      words[k] = high << 32 | (low & 0xffffffff);
    }
  }
  tag = low >> 32;
}

#endif
