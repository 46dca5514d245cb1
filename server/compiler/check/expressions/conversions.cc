#include "server/compiler/check/expressions/conversions.h"

#include <cmath>

namespace reprise {

Type Promote(Type a, Strength a_strength, Type b, Strength b_strength) {
  if (a == Type::kBool || b == Type::kBool) return a == Type::kBool ? b : a;
  const bool a_wins = Stronger(a_strength, b_strength) != b_strength;
  if (IsFloat(a) == IsFloat(b)) return a_strength == b_strength ? Wider(a, b) : a_wins ? a : b;
  if (IsFloat(b)) return Promote(b, b_strength, a, a_strength);
  return a_wins || b_strength == Strength::kWeak ? a : Type::kF64;
}

// What is computed from an index name is a full I64 beside other integers, so that
// `p * n + column[p]` does not wrap to the element's type.
Type CommonType(const Operand& a, const Operand& b) {
  const auto strength = [](const Operand& x) {
    return x.value->free.empty() ? x.strength : Stronger(x.strength, Strength::kScalar);
  };
  const Type type = Promote(a.type(), strength(a), b.type(), strength(b));
  return IsFloat(type) ? Promote(a.type(), a.strength, b.type(), b.strength) : type;
}

int SiteOfCast(Scope& scope, Type from, Type to) {
  if (IsFloat(to) || AlwaysFits(from, to)) return kNone;
  return scope.NewSite(absl::StrCat("the value $2 does not fit ", NameOf(to)));
}

ArrayPtr Convert(Scope& scope, const ArrayPtr& value, Type type) {
  if (IntegerIn(*value)) {
    const Number number = Decode(value->As<op::Constant>()->bits, value->type);
    if (!Encode(number, type))
      scope.Warn(absl::StrCat(ToString(number), " does not fit ", NameOf(type)));
  }
  return arrays::Cast(value, type, SiteOfCast(scope, value->type, type));
}

// A mask or a multiplier may fill the width with either sign.
ArrayPtr Wrap(Scope& scope, const Operand& a, Type type) {
  const double width = std::exp2(8 * SizeOf(type));
  if (a.literal && !IsFloat(type) && SizeOf(type) < 8 &&
      (a.literal->real >= width || a.literal->real < -width / 2))
    scope.Warn(absl::StrCat(Quoted(a.text), " does not fit ", NameOf(type),
                            ", so it wraps; cast the other operand with i64() or f64()"));
  return arrays::Cast(a.value, type);
}

ArrayPtr TruthOf(Scope& scope, const Operand& value) {
  if (value.type() == Type::kBool) return value.value;
  return arrays::Apply(Function::kNotEqual, Type::kBool,
                       {Watched(scope, value.value), arrays::Constant(0.0, value.type())});
}

ArrayPtr Watched(Scope& scope, const ArrayPtr& value) {
  if (!scope.watching || !IsFloat(value->type)) return value;
  const bool given =
      value->Is<op::Parameter>() || (value->Is<op::Constant>() && value->type == Type::kF64);
  return arrays::Apply(given ? Function::kWatchNan : Function::kWatch, value->type, {value},
                       scope.NewSite(""));
}

}  // namespace reprise
