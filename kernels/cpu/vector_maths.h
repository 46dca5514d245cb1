// The functions of floats.h that SLEEF has in vectors, within 1 ULP. The daemon has the library
// loaded, and GCC calls its forms for vectors from a vectorised loop. Follows floats.h.
#pragma once

#include "kernels/common/floats.h"
#include "kernels/cpu/target.h"

namespace reprise::kernels::vector {

#define REPRISE_IMPORT \
  _Pragma("omp declare simd notinbranch") __attribute__((const, nothrow, visibility("default")))
#define REPRISE_FROM_SLEEF(Name, name)                             \
  extern "C" {                                                     \
  REPRISE_IMPORT f64 Sleef_##name##_u10(f64);                      \
  REPRISE_IMPORT f32 Sleef_##name##f_u10(f32);                     \
  }                                                                \
  REPRISE_INLINE f64 Name(f64 a) { return Sleef_##name##_u10(a); } \
  REPRISE_INLINE f32 Name(f32 a) { return Sleef_##name##f_u10(a); }

REPRISE_FROM_SLEEF(Exp, exp)
REPRISE_FROM_SLEEF(Expm1, expm1)
REPRISE_FROM_SLEEF(Log, log)
REPRISE_FROM_SLEEF(Sin, sin)
REPRISE_FROM_SLEEF(Cos, cos)
REPRISE_FROM_SLEEF(Tan, tan)
REPRISE_FROM_SLEEF(Asin, asin)
REPRISE_FROM_SLEEF(Acos, acos)
REPRISE_FROM_SLEEF(Atan, atan)
REPRISE_FROM_SLEEF(Tanh, tanh)
REPRISE_FROM_SLEEF(SmallLog1p, log1p)

// `first ? a : b` in bits, or the compiler would move a call into a branch, and not vectorise it.
template <typename Bits, typename T>
REPRISE_INLINE T PickBits(bool first, T a, T b) {
  const Bits mask = 0 - Bits{first};
  return BitCast<T>((BitCast<Bits>(a) & mask) | (BitCast<Bits>(b) & ~mask));
}
REPRISE_INLINE f64 Pick(bool first, f64 a, f64 b) { return PickBits<u64>(first, a, b); }
REPRISE_INLINE f32 Pick(bool first, f32 a, f32 b) { return PickBits<u32>(first, a, b); }

// SLEEF's overflows near the largest numbers, so those are divided by 256 first. The choice is made
// in bits, since the compiler would turn a condition into two calls, and not vectorise those.
template <typename Bits, typename T>
REPRISE_INLINE T ScaledLog1p(T a) {
  constexpr int kSign = 8 * sizeof(T) - 1;
  const Bits bits = BitCast<Bits>(a);
  const Bits huge = 0 - (((bits + (Bits{1} << (kSign - 4))) & ~bits) >> kSign);
  const Bits one = BitCast<Bits>(T(1));
  const T scale = BitCast<T>(one ^ (huge & (one ^ BitCast<Bits>(T(0x1p-8)))));
  return SmallLog1p(a * scale) - BitCast<T>(huge & BitCast<Bits>(T(-5.545177444479562)));
}
REPRISE_INLINE f64 Log1p(f64 a) { return ScaledLog1p<u64>(a); }
REPRISE_INLINE f32 Log1p(f32 a) { return ScaledLog1p<u32>(a); }

}  // namespace reprise::kernels::vector
