#include "server/compiler/python/arrays/scalar_rules.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/python_integers.h"

namespace reprise::python {
namespace {

// NaN unless it is a constant.
double RealIn(const Scalar& scalar) {
  const auto* constant = scalar.value->As<op::Constant>();
  if (constant == nullptr) return NAN;
  return std::visit([](auto number) { return static_cast<double>(number); },
                    Decode(constant->bits, scalar.type()));
}

ArrayPtr Compared(Tracer& t, Function function, const Scalar& a, const Scalar& b) {
  const auto compare = [&](const ArrayPtr& x, const ArrayPtr& y) {
    return arrays::Apply(function, Type::kBool, {x, y});
  };
  if (a.is_float() || b.is_float()) {
    const Type type = ResultType({{a, b}});
    return compare(Converted(t, a, type), Converted(t, b, type));
  }
  // Every integer lies on the same side of such a constant.
  for (const Scalar* beyond : {&a, &b}) {
    const ArrayPtr side =
        IsFloat(beyond->type()) ? arrays::Integer(*beyond->huge > 0 ? 1 : -1) : nullptr;
    const ArrayPtr& other = (beyond == &a ? b : a).value;
    if (!side) continue;
    const ArrayPtr zero = arrays::Along(arrays::Integer(0), {}, other->shape);
    return beyond == &a ? compare(side, zero) : compare(zero, side);
  }
  if (const Type type = Wider(a.type(), b.type()); !IsFloat(type))
    return compare(arrays::Cast(a.value, type), arrays::Cast(b.value, type));
  const auto widen = [](const Scalar& x) {
    return IsSigned(x.type()) ? arrays::Cast(x.value, Type::kI64) : x.value;
  };
  return compare(arrays::Apply(Function::kOrder, Type::kI64, {widen(a), widen(b)}),
                 arrays::Integer(0));
}

// Null if the power is worth a call.
ArrayPtr SmallPower(const ArrayPtr& base, double exponent) {
  const auto apply = [&](Function function, std::vector<ArrayPtr> operands) {
    return arrays::Apply(function, base->type, std::move(operands));
  };
  if (exponent == 1) return base;
  if (exponent == 2) return apply(Function::kSquare, {base});
  if (exponent == 3) return apply(Function::kMultiply, {SmallPower(base, 2), base});
  if (exponent == 4) return SmallPower(SmallPower(base, 2), 2);
  if (!IsFloat(base->type)) return nullptr;
  if (exponent == 0.5 && base->rank() > 0) return apply(Function::kSqrt, {base});
  return exponent == -1 ? apply(Function::kDivide, {arrays::Constant(1.0, base->type), base})
                        : nullptr;
}

ArrayPtr OfIntegers(Tracer& t, Function function, Type type, const ArrayPtr& a, const ArrayPtr& b) {
  if (TraitsOf(function).family == Family::kShift)
    return arrays::Apply(function, type, {a, arrays::Cast(b, Type::kU64)});
  if (function == Function::kPower)
    return arrays::Apply(
        function, type, {a, b},
        t.NewSite("an integer is raised to the negative power $0; convert it with float()"));
  if (function != Function::kFloorDivide && function != Function::kModulo)
    return arrays::Apply(function, type, {a, b});
  const int64_t divisor = IntegerIn(*b).value_or(0);
  if (divisor == 1 && function == Function::kFloorDivide) return a;
  // `explain` shows what the host computes as it is written.
  if (divisor > 0 && std::has_single_bit<uint64_t>(divisor) &&
      !(type == Type::kI64 && Tracer::IsHost(*a))) {
    return function == Function::kModulo
               ? arrays::Apply(Function::kBitAnd, type, {a, arrays::Constant(divisor - 1, type)})
               : arrays::Apply(Function::kShiftRight, type,
                               {a, arrays::Constant(int64_t{std::countr_zero<uint64_t>(divisor)},
                                                    Type::kU64)});
  }
  return arrays::Apply(function, type, {a, b}, t.NewSite("integer division by zero"));
}

// Where Python's own numbers raise, and NumPy's go on.
void RequireDefined(Tracer& t, Function function, const ArrayPtr& a, const ArrayPtr& b) {
  const auto test = [&](Function how, const ArrayPtr& x) {
    return arrays::Apply(how, Type::kBool, {x, arrays::Constant(0.0, x->type)});
  };
  const auto require = [&](const ArrayPtr& condition, std::string_view message) {
    const ArrayPtr holds = t.Settled(condition);
    if (!t.Evaluate(holds) || !t.Decide(holds)) t.Require(holds, message);
  };
  if (TraitsOf(function).family == Family::kShift)
    require(test(Function::kGreaterEqual, b), "the count of a shift is negative");
  if (!IsFloat(b->type)) return;
  if (function == Function::kDivide || function == Function::kFloorDivide ||
      function == Function::kModulo)
    require(test(Function::kNotEqual, b), "division by zero");
  if (function != Function::kPower) return;
  const ArrayPtr whole = t.Settled(arrays::Apply(
      Function::kEqual, Type::kBool, {b, arrays::Apply(Function::kFloor, b->type, {b})}));
  require(Or(whole, Not(test(Function::kLess, a))),
          "a negative number is raised to a fractional power, which is complex");
  require(Or(t.Settled(Not(test(Function::kLess, b))), test(Function::kNotEqual, a)),
          "zero is raised to a negative power");
}

// Whether Python's power of two of its integers is a float, or equal to one where it is not.
bool IsFraction(Tracer& t, const Scalar& base, const Scalar& exponent) {
  const std::optional<Linear> form = t.TryForm(exponent.value);
  if (!form || base.is_float()) return false;
  if (t.IsHost(*form))
    return t.Decide(t.Settled(
        arrays::Apply(Function::kLess, Type::kBool, {exponent.value, arrays::Integer(0)})));
  return !t.Proves({}, *form) && (t.Proves(*form, {}) || ConstantOf(base) == absl::int128(-1));
}

// The type in which it is computed.
Type TypeOfCall(Tracer& t, Function function, Type common, bool python) {
  const FunctionTraits& traits = TraitsOf(function);
  if (function == Function::kDivide) return IsFloat(common) ? common : Type::kF64;
  if (traits.family == Family::kOfFloats || function == Function::kRound) {
    if (SizeOf(common) == 1)
      t.Refuse("for ", NumPyName(common),
               " NumPy gives float16, which programs lack; convert it with .astype(float) first");
    return Promote(common, Type::kF32);
  }
  if ((traits.family == Family::kBitwise || traits.family == Family::kShift) && IsFloat(common))
    t.Refuse("\"", traits.spelling, "\" needs integers with a common type, not ", NumPyName(common),
             function == Function::kBitXor ? "; a power is \"**\""
                                           : "; put each comparison beside it in brackets");
  if (common != Type::kBool || (traits.family == Family::kBitwise && traits.arity == 2))
    return common;
  if (python) return Type::kI64;
  if (function == Function::kSubtract || function == Function::kNegate ||
      function == Function::kSign)
    t.Refuse("NumPy has no \"", traits.spelling,
             "\" of truth values; use ^ or ~, or convert them with .astype(int)");
  const bool counts = traits.family == Family::kShift || function == Function::kFloorDivide ||
                      function == Function::kModulo || function == Function::kPower ||
                      function == Function::kSquare;
  return counts ? Type::kI8 : common;
}

}  // namespace

Scalar Calculate(Tracer& t, Function function, std::vector<Scalar> operands, bool as_operator) {
  const FunctionTraits& traits = TraitsOf(function);
  const bool python = as_operator && std::ranges::all_of(operands, &Scalar::weak);
  if (const std::optional<Scalar> folded =
          python ? FoldIntegers(t, function, operands) : std::nullopt)
    return *folded;
  if (traits.family == Family::kComparison)
    return {Compared(t, function, operands[0], operands[1]), python};
  if (function == Function::kIsFinite)
    return {arrays::Apply(function, Type::kBool, {arrays::Cast(operands[0].value, Type::kF64)})};

  const double exponent = function == Function::kPower ? RealIn(operands[1]) : NAN;
  // NumPy's operator squares truth values as int8.
  if (as_operator && exponent == 2 && operands[1].weak && !operands[1].is_float() &&
      operands[0].value->rank() > 0)
    return Calculate(t, Function::kSquare, {operands[0]}, false);
  const Type type =
      python && function == Function::kPower && IsFraction(t, operands[0], operands[1])
          ? Type::kF64
          : TypeOfCall(t, function, ResultType(operands), python);
  std::vector<ArrayPtr> values;
  for (const Scalar& operand : operands) {
    const ArrayPtr value = Converted(t, operand, type);
    values.push_back(value->rank() == 0 ? t.Settled(value) : value);
  }
  if (python && traits.arity == 2) RequireDefined(t, function, values[0], values[1]);
  if (const ArrayPtr power = SmallPower(values[0], exponent)) return {power, python};
  if (type == Type::kBool) {
    if (function == Function::kAdd) function = Function::kBitOr;
    if (function == Function::kMultiply) function = Function::kBitAnd;
    if (function == Function::kBitNot) function = Function::kNot;
  }
  if (!IsFloat(type) && (TraitsOf(function).family == Family::kRounding ||
                         (function == Function::kAbs && !IsSigned(type))))
    return {values[0], python};
  if (!IsFloat(type) && values.size() == 2)
    return {OfIntegers(t, function, type, values[0], values[1]), python};
  return {arrays::Apply(function, type, std::move(values)), python};
}

}  // namespace reprise::python
