#include "server/compiler/ir/host_eval.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/numeric/int128.h"

namespace reprise {
namespace {

using Wide = absl::int128;
std::optional<Wide> FloorDivide(Wide a, Wide b) {
  if (b == 0) return std::nullopt;
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

std::optional<Wide> Power(Wide base, Wide exponent) {
  if (exponent < 0 || exponent > 64) return std::nullopt;
  Wide power = 1;
  for (; exponent > 0 && power == static_cast<int64_t>(power); --exponent) power *= base;
  return power;
}

// Nothing if the host lacks the function. A result of nothing is an error.
std::optional<std::optional<Wide>> OfIntegers(Function function, Wide a, Wide b) {
  using Result = std::optional<Wide>;
  switch (function) {
    case Function::kAdd:
      return Result(a + b);
    case Function::kSubtract:
      return Result(a - b);
    case Function::kMultiply:
      return Result(a * b);
    case Function::kNegate:
      return Result(-a);
    case Function::kMinimum:
      return Result(std::min(a, b));
    case Function::kMaximum:
      return Result(std::max(a, b));
    case Function::kFloorDivide:
      return FloorDivide(a, b);
    case Function::kModulo:
      return b == 0 ? Result() : a - *FloorDivide(a, b) * b;
    case Function::kPower:
      return Power(a, b);
    case Function::kShiftLeft:
      return b < 0 || b > 62 ? Result() : a * *Power(2, b);
    case Function::kShiftRight:
      return b < 0 || b > 62 ? Result() : a >> static_cast<int>(b);
    case Function::kAbs:
      return Result(a < 0 ? -a : a);
    case Function::kBitAnd:
      return Result(a & b);
    case Function::kBitOr:
      return Result(a | b);
    case Function::kBitXor:
      return Result(a ^ b);
    case Function::kNot:
      return Result(a == 0);
    case Function::kLess:
      return Result(a < b);
    case Function::kLessEqual:
      return Result(a <= b);
    case Function::kGreater:
      return Result(a > b);
    case Function::kGreaterEqual:
      return Result(a >= b);
    case Function::kEqual:
      return Result(a == b);
    case Function::kNotEqual:
      return Result(a != b);
    default:
      return std::nullopt;
  }
}

// Nothing if the host lacks the function.
std::optional<double> OfFloats(Function function, double a, double b) {
  switch (function) {
    case Function::kAdd:
      return a + b;
    case Function::kSubtract:
      return a - b;
    case Function::kMultiply:
      return a * b;
    case Function::kSquare:
      return a * a;
    case Function::kDivide:
      return a / b;
    case Function::kNegate:
      return -a;
    case Function::kSqrt:
      return std::sqrt(a);
    case Function::kPower:
      return std::pow(a, b);
    case Function::kAbs:
      return std::abs(a);
    case Function::kFloor:
      return std::floor(a);
    case Function::kCeil:
      return std::ceil(a);
    case Function::kRound:
      return std::rint(a);
    case Function::kTrunc:
      return std::trunc(a);
    case Function::kExp:
      return std::exp(a);
    case Function::kLog:
      return std::log(a);
    case Function::kLog2:
      return std::log2(a);
    case Function::kLog10:
      return std::log10(a);
    case Function::kCbrt:
      return std::cbrt(a);
    case Function::kLess:
      return a < b;
    case Function::kLessEqual:
      return a <= b;
    case Function::kGreater:
      return a > b;
    case Function::kGreaterEqual:
      return a >= b;
    case Function::kEqual:
      return a == b;
    case Function::kNotEqual:
      return a != b;
    default:
      return std::nullopt;
  }
}

bool IsIntegerCall(const Expr& expr) {
  return expr.kind == Expr::kCall && OfIntegers(expr.function, 0, 0).has_value();
}

// A call's first and last operand. The count of a shift was cast to U64, which this undoes.
std::pair<ExprPtr, ExprPtr> OperandsOf(const Expr& call) {
  const ExprPtr& last = call.args.back();
  if (call.args.size() == 1 || last->type != Type::kU64) return {call.args[0], last};
  if (last->kind == Expr::kConstant) return {call.args[0], Integer(last->bits)};
  return {call.args[0], last->kind == Expr::kCast ? last->args[0] : last};
}

double AsDouble(Number number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

std::optional<Number> ApplyToNumbers(Function function, Number a, Number b) {
  if (std::holds_alternative<double>(a)) return OfFloats(function, AsDouble(a), AsDouble(b));
  const std::optional<uint64_t> first = Encode(a, Type::kI64);
  const std::optional<uint64_t> second = Encode(b, Type::kI64);
  if (!first || !second) return std::nullopt;
  return ApplyToIntegers(function == Function::kSquare ? Function::kMultiply : function, *first,
                         *second);
}

}  // namespace

std::optional<int64_t> ApplyToIntegers(Function function, int64_t a, int64_t b) {
  const std::optional<Wide> result = OfIntegers(function, a, b).value_or(std::nullopt);
  if (!result || *result != static_cast<int64_t>(*result)) return std::nullopt;
  return static_cast<int64_t>(*result);
}

bool IsHostInteger(const ExprPtr& expr) {
  if (expr->type != Type::kI64) return false;
  if (expr->kind == Expr::kConstant || expr->kind == Expr::kHost) return true;
  if (!IsIntegerCall(*expr)) return false;
  const auto [first, last] = OperandsOf(*expr);
  return IsHostInteger(first) && (expr->args.size() == 1 || IsHostInteger(last));
}

std::optional<int64_t> EvaluateOnHost(const ExprPtr& expr, const HostValues& values) {
  if (expr->type != Type::kI64) return std::nullopt;
  if (expr->kind == Expr::kConstant) return expr->bits;
  if (expr->kind == Expr::kHost) return values[expr->id];
  if (!IsIntegerCall(*expr)) return std::nullopt;
  const auto [first, last] = OperandsOf(*expr);
  const std::optional<int64_t> a = EvaluateOnHost(first, values);
  const std::optional<int64_t> b = expr->args.size() == 1 ? a : EvaluateOnHost(last, values);
  return a && b ? ApplyToIntegers(expr->function, *a, *b) : std::nullopt;
}

bool IsHostNumber(const ExprPtr& expr) {
  if (IsHostInteger(expr) || expr->kind == Expr::kHost || expr->kind == Expr::kConstant)
    return true;
  const bool known =
      expr->kind == Expr::kCast ||
      (expr->kind == Expr::kCall && IsFloat(expr->type) && OfFloats(expr->function, 1, 1));
  return known && std::ranges::all_of(expr->args, IsHostNumber);
}

std::optional<Number> EvaluateNumber(const ExprPtr& expr, const HostValues& values) {
  if (expr->kind == Expr::kConstant) return Decode(expr->bits, expr->type);
  if (expr->kind == Expr::kHost)
    return values[expr->id] ? std::optional(Decode(*values[expr->id], expr->type)) : std::nullopt;
  if (expr->kind != Expr::kCall && expr->kind != Expr::kCast && expr->kind != Expr::kSelect)
    return std::nullopt;
  std::optional<Number> a = EvaluateNumber(expr->args[0], values);
  if (!a) return a;
  if (expr->kind == Expr::kSelect)
    return EvaluateNumber(expr->args[AsDouble(*a) != 0 ? 1 : 2], values);
  if (expr->kind == Expr::kCall) {
    const std::optional<Number> b =
        expr->args.size() == 1 ? a : EvaluateNumber(expr->args[1], values);
    a = b ? ApplyToNumbers(expr->function, *a, *b) : b;
    if (!a) return a;
  }
  if (!IsFloat(expr->type) && std::holds_alternative<double>(*a)) a = std::trunc(AsDouble(*a));
  const std::optional<uint64_t> bits = Encode(*a, expr->type);
  return bits ? std::optional(Decode(*bits, expr->type)) : std::nullopt;
}

Type TypeOfHostNumber(const ExprPtr& expr) { return expr->type; }

std::optional<int64_t> ConstantInteger(const ExprPtr& expr) {
  if (expr->kind != Expr::kConstant) return std::nullopt;
  return expr->bits;
}

}  // namespace reprise
