#include "server/compiler/check/expressions/arithmetic.h"

#include <bit>
#include <cmath>

#include "server/compiler/check/expressions/conversions.h"

namespace reprise {
namespace {

Type Numeric(Type type) { return type == Type::kBool ? Type::kI64 : type; }
Type Floating(Type type) { return IsFloat(type) ? type : Type::kF64; }

// Requires equal shapes, or a scalar. The result has the strength and the text of an operation on
// `a` and `b`, and the value of one that has its shape.
absl::StatusOr<Operand> Broadcast(Scope& scope, const Operand& a, const Operand& b) {
  if (!a.shape().empty() && !b.shape().empty()) {
    RETURN_IF_ERROR(scope.RequireEqual(a.shape(), a.text, b.shape(), b.text));
  }
  const Operand& shaped = a.shape().empty() ? b : a;
  return Operand{shaped.value, Stronger(a.strength, b.strength), shaped.text};
}

// Whether the integer literal `a` would turn the integer `b` into a float, for want of a type that
// holds both.
bool Overflows(const Operand& a, const Operand& b) {
  return a.literal && a.literal->whole && a.type() != Type::kI64 && !IsFloat(b.type()) &&
         b.type() != Type::kBool && IsFloat(CommonType(a, b));
}

absl::Status RefuseOverflow(const Operand& a, const Operand& b) {
  if (!Overflows(a, b) && !Overflows(b, a)) return absl::OkStatus();
  const Operand& large = Overflows(a, b) ? a : b;
  return Invalid(Quoted(large.text),
                 " does not fit I64, yet meets an integer; cast one of them with f64()",
                 IsFloat(large.type()) ? "" : " or u64()");
}

ArrayPtr Compare(Scope& scope, Function function, const Operand& a, const Operand& b) {
  // Every integer lies on the same side of such a literal.
  const auto beyond = [](const Operand& x, const Operand& other) {
    const bool is = x.literal && x.literal->whole && IsFloat(x.type()) && !IsFloat(other.type());
    return is ? arrays::Constant(std::copysign(0x1p65, x.literal->real), Type::kF64) : x.value;
  };
  Type type = Promote(a.type(), a.strength, b.type(), b.strength);
  if (!IsFloat(a.type()) && !IsFloat(b.type())) type = Wider(a.type(), b.type());
  if (IsFloat(type) && !IsFloat(a.type()) && !IsFloat(b.type())) {
    const auto widen = [](const Operand& x) {
      return IsSigned(x.type()) ? arrays::Cast(x.value, Type::kI64) : x.value;
    };
    const ArrayPtr order = arrays::Apply(Function::kOrder, Type::kI64, {widen(a), widen(b)});
    return arrays::Apply(function, Type::kBool, {order, arrays::Integer(0)});
  }
  return arrays::Apply(function, Type::kBool,
                       {arrays::Cast(Watched(scope, beyond(a, b)), type),
                        arrays::Cast(Watched(scope, beyond(b, a)), type)});
}

bool IsTwo(const Array& array) {
  const auto* constant = array.As<op::Constant>();
  return IntegerIn(array) == 2 || (constant != nullptr && array.type == Type::kF64 &&
                                   std::bit_cast<double>(constant->bits) == 2);
}

absl::StatusOr<ArrayPtr> CalculateBits(Scope& scope, Function function, const Operand& a,
                                       const Operand& b) {
  const Type common = CommonType(a, b);
  if (IsFloat(common)) {
    return Invalid(Quoted(TraitsOf(function).spelling), " needs integers with a common type, not ",
                   NameOf(a.type()), " and ", NameOf(b.type()),
                   function == Function::kBitXor ? "; a power is \"**\"" : "");
  }
  if (TraitsOf(function).family == Family::kBitwise) {
    return arrays::Apply(function, common,
                         {arrays::Cast(a.value, common), arrays::Cast(b.value, common)});
  }
  const Type type = Numeric(common);
  return arrays::Apply(function, type,
                       {Convert(scope, a.value, type), arrays::Cast(b.value, Type::kU64)});
}

bool IsOfBits(Function function) {
  return TraitsOf(function).family == Family::kBitwise ||
         TraitsOf(function).family == Family::kShift;
}

absl::StatusOr<ArrayPtr> Calculate(Scope& scope, Function function, const Operand& a,
                                   const Operand& b) {
  const Family family = TraitsOf(function).family;
  if (family != Family::kOfFloats) {
    RETURN_IF_ERROR(RefuseOverflow(a, b));
  }
  if (IsOfBits(function)) return CalculateBits(scope, function, a, b);
  const Type common = CommonType(a, b);
  Type type = Numeric(common);
  if (family == Family::kWrapping)
    return arrays::Apply(function, type, {Wrap(scope, a, type), Wrap(scope, b, type)});
  const bool power = function == Function::kPower;
  if (power && !IsFloat(type) && b.literal && b.literal->real < 0) {
    if (a.strength != Strength::kWeak) {
      return Invalid("the integer ", Quoted(a.text),
                     " is raised to a negative power; cast it with f64()");
    }
    type = Type::kF64;
  }
  if (family == Family::kOfFloats) type = Floating(type);
  if (function == Function::kMinimum || function == Function::kMaximum) type = common;
  const ArrayPtr left = Convert(scope, a.value, type);
  const ArrayPtr right = Convert(scope, b.value, type);
  if (power && IsTwo(*b.value) && !(type == Type::kI64 && a.strength == Strength::kWeak))
    return arrays::Apply(Function::kSquare, type, {left});
  int site = kNone;
  if (!IsFloat(type) && (function == Function::kFloorDivide || function == Function::kModulo)) {
    site = scope.NewSite("integer division by zero");
    if (IntegerIn(*b.value) == 0) scope.Warn("an integer is divided by zero");
  }
  if (!IsFloat(type) && power)
    site = scope.NewSite("an integer is raised to the negative power $0");
  return arrays::Apply(function, type, {left, right}, site);
}

absl::StatusOr<ArrayPtr> Calculate(Scope& scope, Function function, const Operand& a) {
  const Type type = a.type();
  const auto in = [&](Type operand, Type result) {
    return arrays::Apply(function, result, {arrays::Cast(a.value, operand)});
  };
  if (function == Function::kNot || (function == Function::kBitNot && type == Type::kBool))
    return arrays::Apply(Function::kNot, Type::kBool, {TruthOf(scope, a)});
  if (function == Function::kIsFinite) return in(Floating(type), Type::kBool);
  switch (TraitsOf(function).family) {
    case Family::kBitwise:
      if (IsFloat(type)) return Invalid("\"~\" needs an integer, not ", NameOf(type));
      return in(type, type);
    case Family::kWrapping:
      return in(Numeric(type), Numeric(type));
    case Family::kOfFloats:
      return in(Floating(type), Floating(type));
    case Family::kRounding:
      return IsFloat(type) ? in(type, type) : a.value;
    default:
      return type == Type::kBool ? a.value : in(type, type);
  }
}

}  // namespace

absl::StatusOr<Operand> ApplyUnary(Scope& scope, Function function, Operand a) {
  if (a.literal && (function == Function::kNegate || function == Function::kAbs ||
                    (function == Function::kBitNot && a.literal->whole))) {
    ASSIGN_OR_RETURN(const Literal folded, FoldLiteral(function, *a.literal));
    return OperandOf(folded);
  }
  a.literal.reset();
  ASSIGN_OR_RETURN(a.value, Calculate(scope, function, a));
  return a;
}

absl::StatusOr<Operand> ApplyBinary(Scope& scope, Function function, const Operand& a,
                                    const Operand& b) {
  const bool compares = TraitsOf(function).family == Family::kComparison;
  if (a.literal && b.literal) {
    if (compares) return Operand{arrays::Truth(CompareLiterals(function, *a.literal, *b.literal))};
    if (TraitsOf(function).is_operator() &&
        (!IsOfBits(function) || (a.literal->whole && b.literal->whole))) {
      ASSIGN_OR_RETURN(const Literal folded, FoldLiterals(function, *a.literal, *b.literal));
      return OperandOf(folded);
    }
  }
  ASSIGN_OR_RETURN(Operand result, Broadcast(scope, a, b));
  ASSIGN_OR_RETURN(result.value,
                   compares ? Compare(scope, function, a, b) : Calculate(scope, function, a, b));
  return result;
}

Operand ApplyPlus(Operand a) {
  a.value = arrays::Cast(a.value, Numeric(a.type()));
  return a;
}

absl::StatusOr<Operand> ApplyCast(Scope& scope, Type type, Operand a) {
  if (a.literal && a.literal->whole && IsFloat(a.type()) && !IsFloat(type))
    return Invalid(Quoted(a.text), " does not fit 64 bits");
  return Operand{Convert(scope, a.value, type), Stronger(a.strength, Strength::kScalar), a.text};
}

absl::StatusOr<Operand> ApplyAnd(Scope& scope, const Operand& a, const Operand& b) {
  ASSIGN_OR_RETURN(Operand result, Broadcast(scope, a, b));
  result.value = arrays::And(TruthOf(scope, a), TruthOf(scope, b));
  return result;
}

absl::StatusOr<Operand> ApplyOr(Scope& scope, const Operand& a, const Operand& b) {
  ASSIGN_OR_RETURN(Operand result, Broadcast(scope, a, b));
  result.value = arrays::Select(TruthOf(scope, a), arrays::Truth(true), TruthOf(scope, b));
  return result;
}

absl::StatusOr<Operand> ApplyConditional(Scope& scope, const Operand& condition,
                                         const Operand& then, const Operand& otherwise) {
  ASSIGN_OR_RETURN(const Operand values, Broadcast(scope, then, otherwise));
  ASSIGN_OR_RETURN(Operand result, Broadcast(scope, condition, values));
  if (!then.literal || !otherwise.literal) {
    RETURN_IF_ERROR(RefuseOverflow(then, otherwise));
  }
  const Type type = CommonType(then, otherwise);
  result.value = arrays::Select(TruthOf(scope, condition), Convert(scope, then.value, type),
                                Convert(scope, otherwise.value, type));
  return result;
}

}  // namespace reprise
