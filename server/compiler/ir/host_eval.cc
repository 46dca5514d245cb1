#include "server/compiler/ir/host_eval.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "absl/numeric/int128.h"

namespace reprise {
namespace {

using Wide = absl::int128;
using Function = std::optional<Wide> (*)(Wide, Wide);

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

// A function of one operand gets it twice.
const std::map<std::string_view, Function>& Functions() {
  using Result = std::optional<Wide>;
  static const std::map<std::string_view, Function> kFunctions = {
      {"Add", [](Wide a, Wide b) -> Result { return a + b; }},
      {"Subtract", [](Wide a, Wide b) -> Result { return a - b; }},
      {"Multiply", [](Wide a, Wide b) -> Result { return a * b; }},
      {"Negate", [](Wide a, Wide) -> Result { return -a; }},
      {"Minimum", [](Wide a, Wide b) -> Result { return std::min(a, b); }},
      {"Maximum", [](Wide a, Wide b) -> Result { return std::max(a, b); }},
      {"FloorDivide", FloorDivide},
      {"Modulo", [](Wide a, Wide b) { return b == 0 ? Result() : a - *FloorDivide(a, b) * b; }},
      {"Power", Power},
      {"ShiftLeft", [](Wide a, Wide b) { return b < 0 || b > 62 ? Result() : a * *Power(2, b); }},
      {"ShiftRight",
       [](Wide a, Wide b) { return b < 0 || b > 62 ? Result() : a >> static_cast<int>(b); }},
      {"Abs", [](Wide a, Wide) -> Result { return a < 0 ? -a : a; }},
      {"BitAnd", [](Wide a, Wide b) -> Result { return a & b; }},
      {"BitOr", [](Wide a, Wide b) -> Result { return a | b; }},
      {"BitXor", [](Wide a, Wide b) -> Result { return a ^ b; }},
      {"Not", [](Wide a, Wide) -> Result { return a == 0; }},
      {"Less", [](Wide a, Wide b) -> Result { return a < b; }},
      {"LessEqual", [](Wide a, Wide b) -> Result { return a <= b; }},
      {"Greater", [](Wide a, Wide b) -> Result { return a > b; }},
      {"GreaterEqual", [](Wide a, Wide b) -> Result { return a >= b; }},
      {"Equal", [](Wide a, Wide b) -> Result { return a == b; }},
      {"NotEqual", [](Wide a, Wide b) -> Result { return a != b; }},
  };
  return kFunctions;
}

const std::map<std::string_view, double (*)(double, double)>& FloatFunctions() {
  static const std::map<std::string_view, double (*)(double, double)> kFunctions = {
      {"Add", [](double a, double b) { return a + b; }},
      {"Subtract", [](double a, double b) { return a - b; }},
      {"Multiply", [](double a, double b) { return a * b; }},
      {"Square", [](double a, double) { return a * a; }},
      {"Divide", [](double a, double b) { return a / b; }},
      {"Negate", [](double a, double) { return -a; }},
      {"Sqrt", [](double a, double) { return std::sqrt(a); }},
      {"Power", [](double a, double b) { return std::pow(a, b); }},
  };
  return kFunctions;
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

}  // namespace

std::optional<int64_t> ApplyToIntegers(std::string_view name, int64_t a, int64_t b) {
  const auto function = Functions().find(name);
  if (function == Functions().end()) return std::nullopt;
  const std::optional<Wide> result = function->second(a, b);
  if (!result || *result != static_cast<int64_t>(*result)) return std::nullopt;
  return static_cast<int64_t>(*result);
}

bool IsHostInteger(const ExprPtr& expr) {
  if (expr->type != Type::kI64) return false;
  if (expr->kind == Expr::kConstant || expr->kind == Expr::kHost) return true;
  if (expr->kind != Expr::kCall || !Functions().contains(expr->name)) return false;
  const auto [first, last] = OperandsOf(*expr);
  return IsHostInteger(first) && (expr->args.size() == 1 || IsHostInteger(last));
}

std::optional<int64_t> EvaluateOnHost(const ExprPtr& expr, const HostValues& values) {
  if (expr->type != Type::kI64) return std::nullopt;
  if (expr->kind == Expr::kConstant) return expr->bits;
  if (expr->kind == Expr::kHost) return values[expr->id];
  if (expr->kind != Expr::kCall || !Functions().contains(expr->name)) return std::nullopt;
  const auto [first, last] = OperandsOf(*expr);
  const std::optional<int64_t> a = EvaluateOnHost(first, values);
  const std::optional<int64_t> b = expr->args.size() == 1 ? a : EvaluateOnHost(last, values);
  return a && b ? ApplyToIntegers(expr->name, *a, *b) : std::nullopt;
}

bool IsHostNumber(const ExprPtr& expr) {
  if (IsHostInteger(expr) || expr->kind == Expr::kHost || expr->kind == Expr::kConstant)
    return true;
  const bool known =
      expr->kind == Expr::kCast || (IsFloat(expr->type) && FloatFunctions().contains(expr->name));
  return known && std::ranges::all_of(expr->args, IsHostNumber);
}

std::optional<Number> EvaluateNumber(const ExprPtr& expr, const HostValues& values) {
  if (IsHostInteger(expr)) return EvaluateOnHost(expr, values);
  if (expr->args.empty())
    return Decode(expr->kind == Expr::kHost ? *values[expr->id] : expr->bits, expr->type);
  std::optional<Number> a = EvaluateNumber(expr->args.front(), values);
  const std::optional<Number> b =
      expr->args.size() == 1 ? a : EvaluateNumber(expr->args[1], values);
  if (!a || !b) return std::nullopt;
  if (expr->kind == Expr::kCall) a = FloatFunctions().at(expr->name)(AsDouble(*a), AsDouble(*b));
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
