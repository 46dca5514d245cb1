// The array language's operators and functions. Follows context.h.
//
// Integers are computed unsigned, so that they wrap and no input is undefined behaviour.
#pragma once

#include "kernels/common/context.h"

namespace reprise::kernels {

template <typename T>
constexpr bool kIsFloat = false;
template <>
inline constexpr bool kIsFloat<f64> = true;
template <>
inline constexpr bool kIsFloat<f32> = true;
template <typename T>
constexpr bool kIsSigned = T(-1) < T(0);

REPRISE_INLINE u64 Unsigned(i64 a) { return a; }
REPRISE_INLINE u64 Unsigned(u64 a) { return a; }
REPRISE_INLINE u32 Unsigned(i32 a) { return a; }
REPRISE_INLINE u32 Unsigned(u32 a) { return a; }

template <typename T>
REPRISE_INLINE T Highest() {
  if constexpr (kIsFloat<T>) {
    return BitCast<f64>(0x7ff0000000000000ULL);
  } else {
    return static_cast<T>(~0ULL >> (64 - 8 * sizeof(T) + kIsSigned<T>));
  }
}
template <typename T>
REPRISE_INLINE T Lowest() {
  if constexpr (kIsFloat<T>) {
    return -Highest<T>();
  } else {
    return kIsSigned<T> ? -Highest<T>() - 1 : 0;
  }
}

// Floats use C++'s own + - * /, which the compiler may contract.
template <typename T>
REPRISE_INLINE T Add(T a, T b) {
  if constexpr (kIsFloat<T>) {
    return a + b;
  } else {
    return Unsigned(a) + Unsigned(b);
  }
}
template <typename T>
REPRISE_INLINE T Subtract(T a, T b) {
  return Unsigned(a) - Unsigned(b);
}
template <typename T>
REPRISE_INLINE T Multiply(T a, T b) {
  if constexpr (kIsFloat<T>) {
    return a * b;
  } else {
    return Unsigned(a) * Unsigned(b);
  }
}
template <typename T>
REPRISE_INLINE T Negate(T a) {
  if constexpr (kIsFloat<T>) {
    return -a;
  } else {
    return 0 - Unsigned(a);
  }
}
template <typename T>
REPRISE_INLINE T Square(T a) {
  return Multiply(a, a);
}
template <typename T>
REPRISE_INLINE T Abs(T a) {
  return a > 0 ? a : Negate(a);
}
template <typename T>
REPRISE_INLINE T Sign(T a) {
  return a != a ? a : static_cast<T>((a > 0) - (0 > a));
}
template <typename T>
REPRISE_INLINE T Minimum(T a, T b) {
  return (a <= b) | (a != a) ? a : b;
}
template <typename T>
REPRISE_INLINE T Maximum(T a, T b) {
  return (a >= b) | (a != a) ? a : b;
}
template <typename T>
REPRISE_INLINE T BitNot(T a) {
  return ~a;
}
template <typename T>
REPRISE_INLINE T ShiftLeft(T a, u64 count) {
  return count < 8 * sizeof(T) ? Unsigned(a) << count : 0;
}
template <typename T>
REPRISE_INLINE T ShiftRight(T a, u64 count) {
  return count < 8 * sizeof(T) ? a >> count : (0 > a ? -1 : 0);
}

// The sign of a - b, for integers with no common type.
REPRISE_INLINE i64 Order(i64 a, u64 b) { return a < 0 || Unsigned(a) < b ? -1 : Unsigned(a) > b; }
REPRISE_INLINE i64 Order(u64 a, i64 b) { return -Order(b, a); }

template <typename T>
REPRISE_INLINE T FloorDivide(const Context& c, u32 site, T a, T b) {
  if (b == 0) {
    c.Fail(site, a);
    return 0;
  }
  if (kIsSigned<T> && b == T(-1)) return Negate(a);
  return a / b - (a % b != 0 && (0 > a) != (0 > b));
}
template <typename T>
REPRISE_INLINE T Modulo(const Context& c, u32 site, T a, T b) {
  return Subtract(a, Multiply(FloorDivide(c, site, a, b), b));
}
template <typename T>
REPRISE_INLINE T Power(const Context& c, u32 site, T base, T exponent) {
  if (0 > exponent) c.Fail(site, exponent);
  T power = 1;
  for (; exponent > 0; exponent /= 2, base = Square(base)) {
    if (exponent % 2 != 0) power = Multiply(power, base);
  }
  return power;
}

// Of a position in an array by the size of one of its axes.
REPRISE_INLINE i64 Quotient(i64 position, i64 size) { return size > 0 ? position / size : 0; }
REPRISE_INLINE i64 Remainder(i64 position, i64 size) { return size > 0 ? position % size : 0; }

// To an integer type that may be too small.
template <typename To, typename From>
REPRISE_INLINE To Narrow(const Context& c, u32 site, From a) {
  bool fits = false;
  if constexpr (kIsFloat<From>) {
    const f64 whole = REPRISE_MATH(trunc)(static_cast<f64>(a));
    fits = whole >= static_cast<f64>(Lowest<To>()) && whole < static_cast<f64>(Highest<To>()) + 1;
  } else {
    fits = static_cast<From>(static_cast<To>(a)) == a && (0 > static_cast<To>(a)) == (0 > a);
  }
  if (!fits) c.Fail(site, a);
  return fits ? static_cast<To>(a) : 0;
}

// How many values range(begin, end, step) has.
REPRISE_INLINE u64 Length(i64 begin, i64 end) {
  return begin < end ? Unsigned(end) - Unsigned(begin) : 0;
}
// a * b, or more than any loop will count to.
REPRISE_INLINE u64 Area(u64 a, u64 b) {
  return b != 0 && a > Unsigned(Highest<i64>()) / b ? Highest<i64>() : a * b;
}
REPRISE_INLINE i64 Steps(const Context& c, u32 site, i64 begin, i64 end, i64 step) {
  if (step == 0) c.Fail(site, step);
  const u64 length = step > 0 ? Length(begin, end) : Length(end, begin);
  return step == 0 || length == 0
             ? 0
             : Minimum<u64>((length - 1) / Unsigned(Abs(step)) + 1, Highest<i64>());
}

REPRISE_INLINE bool RequireAtMost(const Context& c, u32 site, i64 a, i64 b) {
  if (a > b) c.Fail(site, a, b);
  return a <= b;
}

// An index as Python takes it: from the end if it is negative. 0 if it is outside.
REPRISE_INLINE i64 Position(const Context& c, u32 site, i64 index, i64 size) {
  if (__builtin_expect(Unsigned(index) < Unsigned(size), 1)) return index;
  if (index < 0 && index + size >= 0) return index + size;
  c.Fail(site, index, size);
  return 0;
}

REPRISE_INLINE void KeepGreatest(i64* array, Offset offset, i64 value) {
  if (offset.good) AtomicMax(array + offset.at, value);
}

// `+=` in a block. With kShared, other items may add to the element at the same time. Returns what
// was there before.
template <bool kShared, typename T>
REPRISE_INLINE T AddTo(const Context& c, T* array, Offset offset, T addend) {
  if (!offset.good) return 0;
  if (kShared && !c.place.alone()) return AtomicAdd(array + offset.at, addend);
  const T old = array[offset.at];
  array[offset.at] = Add(old, addend);
  return old;
}
// The same, or `-=`, of an i64 or u64 that the element's type does not cover: the result must fit.
template <bool kShared, bool kSubtract, typename T, typename Wide>
REPRISE_INLINE void AddWider(const Context& c, u32 site, T* array, Offset offset, Wide operand) {
  const T old =
      AddTo<kShared>(c, array, offset, static_cast<T>(kSubtract ? Negate(operand) : operand));
  const bool falls = (0 > operand) != kSubtract;
  const u64 room = falls ? static_cast<u64>(old) - static_cast<u64>(Lowest<T>())
                         : static_cast<u64>(Highest<T>()) - static_cast<u64>(old);
  const u64 size = Unsigned(Abs(operand));
  if (size > room)
    c.Fail(site, static_cast<f64>(old) + (falls ? -1.0 : 1.0) * static_cast<f64>(size));
}

}  // namespace reprise::kernels
