#include "tests/oracle/value.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>

namespace reprise::oracle {
namespace {

using Wide = __int128;

constexpr Value kInfinity = std::numeric_limits<Value>::infinity();

Wide Widen(Value value) {
  return value < 0 ? Wide{static_cast<int64_t>(value)} : Wide{static_cast<uint64_t>(value)};
}

Value Wrap(Wide value, Type type) {
  if (type == Type::kI32) return static_cast<int32_t>(value);
  if (type == Type::kU32) return static_cast<uint32_t>(value);
  if (type == Type::kU64) return static_cast<uint64_t>(value);
  if (type == Type::kU8) return static_cast<uint8_t>(value);
  return static_cast<int64_t>(value);
}

Wide WrappedProduct(Wide a, Wide b) {
  const uint64_t product = static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
  return product;
}

Wide FloorQuotient(Wide a, Wide b) {
  if (b == 0) throw Fault("integer division by zero");
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Wide Power(Wide base, Wide exponent) {
  if (exponent < 0) throw Fault("integer to a negative power");
  Wide result = 1;
  for (; exponent > 0; exponent /= 2, base = WrappedProduct(base, base)) {
    if (exponent % 2 == 1) result = WrappedProduct(result, base);
  }
  return result;
}

Wide ApplyToIntegers(Op op, Type type, Value left, Value right) {
  Wide a = Widen(left), b = Widen(right);
  if (op == Op::kAdd) return a + b;
  if (op == Op::kSubtract) return a - b;
  if (op == Op::kMultiply) return WrappedProduct(a, b);
  if (op == Op::kBitAnd) return a & b;
  if (op == Op::kBitOr) return a | b;
  if (op == Op::kBitXor) return a ^ b;

  a = Widen(Convert(left, type));
  const bool shifts_out = b < 0 || b >= Bits(type);
  if (op == Op::kShiftLeft) return shifts_out ? 0 : WrappedProduct(a, Wide{1} << b);
  if (op == Op::kShiftRight) return a >> (shifts_out ? 64 : b);

  b = Widen(Convert(right, type));
  if (op == Op::kFloorDivide) return FloorQuotient(a, b);
  if (op == Op::kModulo) return a - b * FloorQuotient(a, b);
  if (op == Op::kPower) return Power(a, b);
  return op == Op::kMinimum ? std::min(a, b) : std::max(a, b);
}

template <typename Float>
Float ExactProduct(Float a, Float b) {
  const Float product = a * b;
  if (!std::isfinite(a) || !std::isfinite(b)) return product;
  if (std::fma(a, b, -product) != 0) throw Unsuitable("a product rounds");
  return product;
}

// `//` and `%`, for operands small enough that every way to compute them agrees.
template <typename Float>
Float FloorDivide(Op op, Float a, Float b) {
  if (!std::isfinite(b) || !(std::abs(a / b) < 1e6)) throw Unsuitable("a huge quotient");
  Float rest = std::fmod(a, b);
  if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
  const Float quotient = std::floor(a / b);
  if (Value{quotient} * b + rest != a) throw Unsuitable("a remainder rounds");
  return op == Op::kModulo ? rest : quotient;
}

template <typename Float>
Float ApplyToFloats(Op op, Float a, Float b) {
  if (op == Op::kAdd) return a + b;
  if (op == Op::kSubtract) return a - b;
  if (op == Op::kMultiply) return ExactProduct(a, b);
  if (op == Op::kDivide) {
    if (b == 0) throw Unsuitable("the sign of a zero decides");
    return a / b;
  }
  if (op == Op::kFloorDivide || op == Op::kModulo) return FloorDivide(op, a, b);
  if (op == Op::kPower) return b == 2 ? ExactProduct(a, a) : throw Unsuitable("a power rounds");
  if (op == Op::kAtan2) return std::atan2(a, b);
  if (std::isnan(a) || std::isnan(b)) return a + b;
  return op == Op::kMinimum ? std::min(a, b) : std::max(a, b);
}

template <typename Float>
Float FloatFunction(Op op, Float a) {
  // clang-format off
  switch (op) {
    case Op::kSqrt: return std::sqrt(a);
    case Op::kExp: return std::exp(a);
    case Op::kExpm1: return std::expm1(a);
    case Op::kLog: return std::log(a);
    case Op::kLog1p: return std::log1p(a);
    case Op::kSin: return std::sin(a);
    case Op::kCos: return std::cos(a);
    case Op::kTan: return std::tan(a);
    case Op::kAsin: return std::asin(a);
    case Op::kAcos: return std::acos(a);
    case Op::kAtan: return std::atan(a);
    case Op::kSinh: return std::sinh(a);
    case Op::kCosh: return std::cosh(a);
    case Op::kTanh: return std::tanh(a);
    case Op::kErf: return std::erf(a);
    case Op::kErfc: return std::erfc(a);
    default: throw std::logic_error("not a float function");
  }
  // clang-format on
}

}  // namespace

int Bits(Type type) {
  constexpr int kBits[] = {64, 32, 32, 64, 32, 64, 8, 1};
  return kBits[static_cast<int>(type)];
}

std::string_view Spelling(Type type) {
  constexpr std::string_view kNames[] = {"f64", "f32", "i32", "i64", "u32", "u64", "u8", "truth"};
  return kNames[static_cast<int>(type)];
}

std::string_view Spelling(Op op) {
  // clang-format off
  static constexpr std::string_view kNames[] = {
      "+", "-", "*", "/", "//", "%", "**",
      "&", "|", "^", "<<", ">>", "minimum", "maximum",
      "<", "<=", ">", ">=", "==", "!=",
      "and", "or", "not ", "-", "+", "~",
      "abs", "sign", "round", "floor", "ceil", "isfinite", "sqrt",
      "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
      "tanh", "erf", "erfc", "atan2",
      "sum", "min", "max", "argmin", "argmax", "norm", "dot"};
  // clang-format on
  static_assert(std::size(kNames) == static_cast<size_t>(Op::kDot) + 1);
  return kNames[static_cast<int>(op)];
}

Value Lowest(Type type) {
  if (IsFloat(type)) return -kInfinity;
  return IsSigned(type) ? -Highest(type) - 1 : 0;
}

Value Highest(Type type) {
  if (IsFloat(type)) return kInfinity;
  return ~uint64_t{0} >> (64 - Bits(type) + (IsSigned(type) ? 1 : 0));
}

Value Convert(Value value, Type type) {
  if (type == Type::kF64) return static_cast<double>(value);
  if (type == Type::kF32) return static_cast<float>(value);
  if (!(value > Lowest(type) - 1 && value < Highest(type) + 1)) throw Fault("value does not fit");
  return Wrap(Widen(value), type);
}

Value Apply(Op op, Type type, Value a, Value b) {
  if (type == Type::kF64) return ApplyToFloats<double>(op, a, b);
  if (type == Type::kF32) return ApplyToFloats<float>(op, a, b);
  return Wrap(ApplyToIntegers(op, type, a, b), type);
}

Value Apply(Op op, Type type, Value a) {
  const auto negated = [&] { return IsFloat(type) ? -a : Wrap(-Widen(a), type); };
  if (op == Op::kNot) return a == 0;
  if (op == Op::kIsFinite) return std::isfinite(a);
  if (op == Op::kPlus) return a;
  if (op == Op::kNegate) return negated();
  if (op == Op::kInvert) return Wrap(~Widen(a), type);
  if (op == Op::kAbs) return a < 0 ? negated() : a;
  if (op == Op::kSign) return a == 0 || std::isnan(a) ? a : std::copysign(Value{1}, a);
  if (op == Op::kRound) return std::nearbyint(a);
  if (op == Op::kFloor) return std::floor(a);
  if (op == Op::kCeil) return std::ceil(a);
  if (type == Type::kF32) return FloatFunction<float>(op, a);
  return FloatFunction<double>(op, a);
}

bool Holds(Op op, Value a, Value b) {
  if (op == Op::kLess) return a < b;
  if (op == Op::kLessEqual) return a <= b;
  if (op == Op::kGreater) return a > b;
  if (op == Op::kGreaterEqual) return a >= b;
  return (a == b) == (op == Op::kEqual);
}

}  // namespace reprise::oracle
