// The array language's functions of floats. Follows arithmetic.h.
#pragma once

#include "kernels/common/arithmetic.h"

namespace reprise::kernels {

#define REPRISE_OF_ONE(Name, name)                                 \
  REPRISE_INLINE f64 Name(f64 a) { return REPRISE_MATH(name)(a); } \
  REPRISE_INLINE f32 Name(f32 a) { return REPRISE_MATH(name##f)(a); }
#define REPRISE_OF_TWO(Name, name)                                           \
  REPRISE_INLINE f64 Name(f64 a, f64 b) { return REPRISE_MATH(name)(a, b); } \
  REPRISE_INLINE f32 Name(f32 a, f32 b) { return REPRISE_MATH(name##f)(a, b); }

REPRISE_OF_ONE(Abs, fabs)
REPRISE_OF_ONE(Round, rint)
REPRISE_OF_ONE(Floor, floor)
REPRISE_OF_ONE(Ceil, ceil)
REPRISE_OF_ONE(Sqrt, sqrt)
REPRISE_OF_ONE(Exp, exp)
REPRISE_OF_ONE(Expm1, expm1)
REPRISE_OF_ONE(Log, log)
REPRISE_OF_ONE(Log1p, log1p)
REPRISE_OF_ONE(Sin, sin)
REPRISE_OF_ONE(Cos, cos)
REPRISE_OF_ONE(Tan, tan)
REPRISE_OF_ONE(Asin, asin)
REPRISE_OF_ONE(Acos, acos)
REPRISE_OF_ONE(Atan, atan)
REPRISE_OF_ONE(Sinh, sinh)
REPRISE_OF_ONE(Cosh, cosh)
REPRISE_OF_ONE(Tanh, tanh)
REPRISE_OF_ONE(Erf, erf)
REPRISE_OF_ONE(Erfc, erfc)
REPRISE_OF_ONE(Acosh, acosh)
REPRISE_OF_ONE(Asinh, asinh)
REPRISE_OF_ONE(Atanh, atanh)
REPRISE_OF_ONE(Cbrt, cbrt)
REPRISE_OF_ONE(Exp2, exp2)
REPRISE_OF_ONE(Gamma, tgamma)
REPRISE_OF_ONE(LogGamma, lgamma)
REPRISE_OF_ONE(Log2, log2)
REPRISE_OF_ONE(Log10, log10)
REPRISE_OF_ONE(Trunc, trunc)
REPRISE_OF_TWO(Hypot, hypot)
REPRISE_OF_TWO(NextAfter, nextafter)
REPRISE_OF_TWO(Atan2, atan2)
REPRISE_OF_TWO(Power, pow)
REPRISE_OF_TWO(Remainder, fmod)
REPRISE_OF_TWO(CopySign, copysign)

REPRISE_INLINE f64 Fma(f64 a, f64 b, f64 c) { return REPRISE_MATH(fma)(a, b, c); }
REPRISE_INLINE f32 Fma(f32 a, f32 b, f32 c) { return REPRISE_MATH(fmaf)(a, b, c); }

template <int kExponent, typename T>
REPRISE_INLINE T WholePower(T a) {
  if constexpr (kExponent < 2) {
    return kExponent == 0 ? T(1) : a;
  } else {
    return kExponent % 2 == 0 ? Square(WholePower<kExponent / 2>(a))
                              : a * Square(WholePower<kExponent / 2>(a));
  }
}

// Power(a, kHalves / 2.0), but for the rounding of each product.
template <int kHalves, typename T>
REPRISE_INLINE T PowerOfHalves(T a) {
  if constexpr (kHalves < 0) {
    return 1 / PowerOfHalves<-kHalves>(a);
  } else if constexpr (kHalves % 2 == 0) {
    return WholePower<kHalves / 2>(a);
  } else {
    // pow takes minus zero for zero, and minus infinity for infinity.
    const T base = a == Lowest<T>() ? Highest<T>() : a + T(0);
    return WholePower<kHalves / 2>(base) * Sqrt(base);
  }
}

template <typename T>
REPRISE_INLINE bool IsFinite(T a) {
  return Abs(a) < Highest<T>();
}

// Both as in Python: the remainder has the divisor's sign, and the quotient is consistent with it.
template <typename T>
REPRISE_INLINE T Modulo(T a, T b) {
  const T rest = Remainder(a, b);
  if (rest == 0) return CopySign(T(0), b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}
template <typename T>
REPRISE_INLINE T FloorDivide(T a, T b) {
  if (b == 0) return a / b;
  const T rest = Remainder(a, b);
  const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
  if (quotient == 0) return CopySign(T(0), a / b);
  // It is a whole number but for rounding. Half-way, the lower one is right.
  const T below = Floor(quotient);
  return quotient - below > T(0.5) ? below + 1 : below;
}

// An operand of a comparison in a loop's test.
template <typename T>
REPRISE_INLINE T Watch(Context& c, u32, T a) {
  if (IsFinite(a)) return a;
  StoreRelaxed(&c.control->non_finite, 1);
  c.met_non_finite = true;
  return a;
}
// The same for a bare parameter or a literal, which may be infinite.
REPRISE_INLINE f64 WatchNan(Context& c, u32 site, f64 a) { return a != a ? Watch(c, site, a) : a; }

}  // namespace reprise::kernels
