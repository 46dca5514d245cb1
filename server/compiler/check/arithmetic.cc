#include "server/compiler/check/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"

namespace reprise {
namespace {

using Names = std::map<std::string_view, std::string_view>;

// From the language's names to those of kernels/common/arithmetic.h.
const Names kComparisons = {{"<", "Less"},          {"<=", "LessEqual"}, {">", "Greater"},
                            {">=", "GreaterEqual"}, {"==", "Equal"},     {"!=", "NotEqual"}};
const Names kWrapping = {{"+", "Add"}, {"-", "Subtract"}, {"*", "Multiply"}};
const Names kBitwise = {{"&", "BitAnd"}, {"|", "BitOr"}, {"^", "BitXor"}};
const Names kShifts = {{"<<", "ShiftLeft"}, {">>", "ShiftRight"}};
const Names kOthers = {{"/", "Divide"}, {"//", "FloorDivide"},  {"%", "Modulo"},
                       {"**", "Power"}, {"minimum", "Minimum"}, {"maximum", "Maximum"}};
const Names kRounding = {{"round", "Round"}, {"floor", "Floor"}, {"ceil", "Ceil"}};
const Names kFloatFunctions = {
    {"sqrt", "Sqrt"},   {"exp", "Exp"},   {"expm1", "Expm1"}, {"log", "Log"},
    {"log1p", "Log1p"}, {"sin", "Sin"},   {"cos", "Cos"},     {"tan", "Tan"},
    {"asin", "Asin"},   {"acos", "Acos"}, {"atan", "Atan"},   {"sinh", "Sinh"},
    {"cosh", "Cosh"},   {"tanh", "Tanh"}, {"erf", "Erf"},     {"erfc", "Erfc"}};
const std::map<std::string_view, Type> kCasts = {
    {"f64", Type::kF64}, {"f32", Type::kF32}, {"i32", Type::kI32}, {"i64", Type::kI64},
    {"u32", Type::kU32}, {"u64", Type::kU64}, {"u8", Type::kU8}};

Type Numeric(Type type) { return type == Type::kBool ? Type::kI64 : type; }
Type Floating(Type type) { return IsFloat(type) ? type : Type::kF64; }

// The shape and strength of an operation on `a` and `b`.
absl::StatusOr<Operand> Broadcast(Scope& scope, const Operand& a, const Operand& b) {
  if (!a.shape.empty() && !b.shape.empty()) {
    RETURN_IF_ERROR(scope.RequireEqual(a.shape, a.text, b.shape, b.text));
  }
  const Operand& shaped = a.shape.empty() ? b : a;
  return Operand{
      .shape = shaped.shape, .strength = std::max(a.strength, b.strength), .text = shaped.text};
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

// In a loop's test, notes a NaN, or an infinity that is not a bare parameter or a literal.
ExprPtr Watched(Scope& scope, const ExprPtr& value) {
  if (!scope.watching || !IsFloat(value->type)) return value;
  const bool given =
      value->kind == Expr::kHost || (value->kind == Expr::kConstant && value->type == Type::kF64);
  return Call(given ? "WatchNan" : "Watch", value->type, {value}, scope.NewSite(""));
}

ExprPtr Compare(Scope& scope, std::string_view name, const Operand& a, const Operand& b) {
  // Every integer lies on the same side of such a literal.
  const auto beyond = [](const Operand& x, const Operand& other) {
    const bool is = x.literal && x.literal->whole && IsFloat(x.type()) && !IsFloat(other.type());
    return is ? Constant(std::copysign(0x1p65, x.literal->real), Type::kF64) : x.expr;
  };
  Type type = Promote(a.type(), a.strength, b.type(), b.strength);
  if (!IsFloat(a.type()) && !IsFloat(b.type())) type = Wider(a.type(), b.type());
  if (IsFloat(type) && !IsFloat(a.type()) && !IsFloat(b.type())) {
    const auto widen = [](const ExprPtr& e) { return IsSigned(e->type) ? Cast(e, Type::kI64) : e; };
    return Call(name, Type::kBool,
                {Call("Order", Type::kI64, {widen(a.expr), widen(b.expr)}), Integer(0)});
  }
  return Call(name, Type::kBool,
              {Cast(Watched(scope, beyond(a, b)), type), Cast(Watched(scope, beyond(b, a)), type)});
}

absl::StatusOr<ExprPtr> Calculate(Scope& scope, std::string_view op, const Operand& a,
                                  const Operand& b) {
  if (op != "/" && op != "atan2") {
    RETURN_IF_ERROR(RefuseOverflow(a, b));
  }
  const Type common = CommonType(a, b);
  Type type = Numeric(common);
  if (kBitwise.contains(op) || kShifts.contains(op)) {
    if (IsFloat(type)) {
      return Invalid(Quoted(op), " needs integers with a common type, not ", NameOf(a.type()),
                     " and ", NameOf(b.type()), op == "^" ? "; a power is \"**\"" : "");
    }
    if (kBitwise.contains(op))
      return Call(kBitwise.at(op), common, {Cast(a.expr, common), Cast(b.expr, common)});
    return Call(kShifts.at(op), type, {Convert(scope, a.expr, type), Cast(b.expr, Type::kU64)});
  }
  if (kWrapping.contains(op))
    return Call(kWrapping.at(op), type, {Wrap(scope, a, type), Wrap(scope, b, type)});
  if (op == "**" && !IsFloat(type) && b.literal && b.literal->real < 0) {
    if (a.strength != Strength::kWeak) {
      return Invalid("the integer ", Quoted(a.text),
                     " is raised to a negative power; cast it with f64()");
    }
    type = Type::kF64;
  }
  if (op == "/" || op == "atan2") type = Floating(type);
  if (op == "minimum" || op == "maximum") type = common;
  const ExprPtr left = Convert(scope, a.expr, type);
  const ExprPtr right = Convert(scope, b.expr, type);
  const bool literal = b.expr->kind == Expr::kConstant;
  const bool square = IsInteger(b.expr, 2) || (literal && b.type() == Type::kF64 &&
                                               std::bit_cast<double>(b.expr->bits) == 2);
  if (op == "**" && square && !(type == Type::kI64 && a.strength == Strength::kWeak))
    return Call("Square", type, {left});
  int site = kNone;
  if (!IsFloat(type) && (op == "//" || op == "%")) {
    site = scope.NewSite("integer division by zero");
    if (IsInteger(b.expr, 0)) scope.Warn("an integer is divided by zero");
  }
  if (!IsFloat(type) && op == "**")
    site = scope.NewSite("an integer is raised to the negative power $0");
  return Call(op == "atan2" ? "Atan2" : kOthers.at(op), type, {left, right}, site);
}

}  // namespace

Type Promote(Type a, Strength a_strength, Type b, Strength b_strength) {
  if (a == Type::kBool || b == Type::kBool) return a == Type::kBool ? b : a;
  if (IsFloat(a) == IsFloat(b)) {
    if (a_strength == b_strength) return Wider(a, b);
    return a_strength > b_strength ? a : b;
  }
  if (IsFloat(b)) return Promote(b, b_strength, a, a_strength);
  return a_strength > b_strength || b_strength == Strength::kWeak ? a : Type::kF64;
}

// What is computed from an index name is a full I64 beside other integers, so that
// `p * n + column[p]` does not wrap to the element's type.
Type CommonType(const Operand& a, const Operand& b) {
  const auto strength = [](const Operand& x) {
    return x.strength == Strength::kWeak && !x.expr->free.empty() ? Strength::kScalar : x.strength;
  };
  const Type type = Promote(a.type(), strength(a), b.type(), strength(b));
  return IsFloat(type) ? Promote(a.type(), a.strength, b.type(), b.strength) : type;
}

ExprPtr Convert(Scope& scope, const ExprPtr& value, Type type) {
  if (IsFloat(type) || AlwaysFits(value->type, type)) return Cast(value, type);
  if (value->kind == Expr::kConstant && !IsFloat(value->type)) {
    if (const Number number = Decode(value->bits, value->type); !Encode(number, type))
      scope.Warn(absl::StrCat(ToString(number), " does not fit ", NameOf(type)));
  }
  return Cast(value, type, scope.NewSite(absl::StrCat("the value $2 does not fit ", NameOf(type))));
}

// A mask or a multiplier may fill the width with either sign.
ExprPtr Wrap(Scope& scope, const Operand& a, Type type) {
  const double width = std::exp2(8 * SizeOf(type));
  if (a.literal && !IsFloat(type) && SizeOf(type) < 8 &&
      (a.literal->real >= width || a.literal->real < -width / 2))
    scope.Warn(absl::StrCat(Quoted(a.text), " does not fit ", NameOf(type),
                            ", so it wraps; cast the other operand with i64() or f64()"));
  return Cast(a.expr, type);
}

ExprPtr TruthOf(Scope& scope, const Operand& value) {
  if (value.type() == Type::kBool) return value.expr;
  return Call("NotEqual", Type::kBool, {Watched(scope, value.expr), Constant(0.0, value.type())});
}

absl::StatusOr<Operand> ApplyUnary(Scope& scope, std::string_view op, Operand a) {
  const std::optional<Literal> literal = std::exchange(a.literal, std::nullopt);
  if (literal && op != "not" && (op != "~" || literal->whole)) {
    ASSIGN_OR_RETURN(const Literal folded, FoldLiteral(op, *literal));
    return OperandOf(folded);
  }
  if (op == "~" && IsFloat(a.type()))
    return Invalid("\"~\" needs an integer, not ", NameOf(a.type()));
  const Type type = Numeric(a.type());
  if (op == "not" || (op == "~" && a.type() == Type::kBool)) {
    a.expr = Call("Not", Type::kBool, {TruthOf(scope, a)});
  } else if (op == "+") {
    a.expr = Cast(a.expr, type);
  } else {
    a.expr = Call(op == "-" ? "Negate" : "BitNot", type, {Cast(a.expr, type)});
  }
  return a;
}

absl::StatusOr<Operand> ApplyBinary(Scope& scope, std::string_view op, const Operand& a,
                                    const Operand& b) {
  if (a.literal && b.literal) {
    if (kComparisons.contains(op))
      return Operand{Truth(CompareLiterals(op, *a.literal, *b.literal))};
    const bool of_bits = kBitwise.contains(op) || kShifts.contains(op);
    if (!absl::ascii_isalpha(op[0]) && (!of_bits || (a.literal->whole && b.literal->whole))) {
      ASSIGN_OR_RETURN(const Literal folded, FoldLiterals(op, *a.literal, *b.literal));
      return OperandOf(folded);
    }
  }
  ASSIGN_OR_RETURN(Operand result, Broadcast(scope, a, b));
  if (op == "and") {
    result.expr = And(TruthOf(scope, a), TruthOf(scope, b));
  } else if (op == "or") {
    result.expr = Select(TruthOf(scope, a), Truth(true), TruthOf(scope, b));
  } else if (kComparisons.contains(op)) {
    result.expr = Compare(scope, kComparisons.at(op), a, b);
  } else {
    ASSIGN_OR_RETURN(result.expr, Calculate(scope, op, a, b));
  }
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
  result.expr = Select(TruthOf(scope, condition), Convert(scope, then.expr, type),
                       Convert(scope, otherwise.expr, type));
  return result;
}

const std::vector<std::string_view>& ElementFunctions() {
  static const std::vector<std::string_view> kNames = [] {
    std::vector<std::string_view> names = {"abs", "sign", "isfinite"};
    for (const auto& entry : kRounding) names.push_back(entry.first);
    for (const auto& entry : kFloatFunctions) names.push_back(entry.first);
    for (const auto& entry : kCasts) names.push_back(entry.first);
    return names;
  }();
  return kNames;
}

absl::StatusOr<Operand> ApplyFunction(Scope& scope, std::string_view name, Operand a) {
  if (a.literal && name == "abs") return ApplyUnary(scope, name, a);
  const Type type = a.type();
  const std::optional<Literal> literal = std::exchange(a.literal, std::nullopt);
  if (kCasts.contains(name)) {
    if (literal && literal->whole && IsFloat(type) && !IsFloat(kCasts.at(name)))
      return Invalid(Quoted(a.text), " does not fit 64 bits");
    a.expr = Convert(scope, a.expr, kCasts.at(name));
    a.strength = std::max(a.strength, Strength::kScalar);
  } else if (kFloatFunctions.contains(name)) {
    a.expr = Call(kFloatFunctions.at(name), Floating(type), {Cast(a.expr, Floating(type))});
  } else if (kRounding.contains(name)) {
    if (IsFloat(type)) a.expr = Call(kRounding.at(name), type, {a.expr});
  } else if (name == "isfinite") {
    a.expr = Call("IsFinite", Type::kBool, {Cast(a.expr, Floating(type))});
  } else if (type != Type::kBool) {
    a.expr = Call(name == "abs" ? "Abs" : "Sign", type, {a.expr});
  }
  return a;
}

}  // namespace reprise
