#include "server/compiler/python/arrays/python_integers.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "server/base/status.h"
#include "server/compiler/ir/host_eval.h"

namespace reprise::python {
namespace {

using absl::int128;

// `estimate` is the result in floating point.
void RequireSmall(const Drafter& drafter, double estimate) {
  if (!(std::abs(estimate) < 0x1p126))
    drafter.Refuse("a constant integer has more than 126 bits; write it as a float");
}

std::optional<int128> Fold(const Drafter& drafter, Function function, int128 a, int128 b) {
  const auto x = static_cast<double>(a);
  const auto y = static_cast<double>(b);
  switch (function) {
    case Function::kAdd:
      return RequireSmall(drafter, x + y), a + b;
    case Function::kSubtract:
      return RequireSmall(drafter, x - y), a - b;
    case Function::kMultiply:
      return RequireSmall(drafter, x * y), a * b;
    case Function::kFloorDivide:
      return b == 0 ? std::nullopt
                    : std::optional(a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0));
    case Function::kModulo:
      return b == 0 ? std::nullopt
                    : std::optional(a - *Fold(drafter, Function::kFloorDivide, a, b) * b);
    case Function::kPower: {
      if (b < 0) return std::nullopt;
      RequireSmall(drafter, std::pow(x, y));
      int128 power = 1;
      for (int128 left = b > 128 ? 128 + b % 2 : b; left > 0; --left) power *= a;
      return power;
    }
    case Function::kShiftLeft:
      return b < 0 ? std::nullopt
                   : Fold(drafter, Function::kMultiply, a, *Fold(drafter, Function::kPower, 2, b));
    case Function::kShiftRight:
      return b < 0 ? std::nullopt : std::optional(a >> static_cast<int>(std::min<int128>(b, 127)));
    case Function::kBitAnd:
      return a & b;
    case Function::kBitOr:
      return a | b;
    case Function::kBitXor:
      return a ^ b;
    case Function::kBitNot:
      return ~a;
    case Function::kNegate:
      return -a;
    case Function::kAbs:
      return std::max(a, -a);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Scalar> FoldIntegers(const Drafter& drafter, Function function,
                                   std::span<const Scalar> operands) {
  const std::optional<int128> a = ConstantOf(operands.front());
  const std::optional<int128> b = ConstantOf(operands.back());
  if (!a || !b) return std::nullopt;
  const FunctionTraits& traits = TraitsOf(function);
  if (traits.family == Family::kComparison)
    return Scalar{arrays::Truth(ApplyToIntegers(function, (*a > *b) - (*a < *b), 0) == 1), true};
  const std::optional<int128> result = Fold(drafter, function, *a, *b);
  if (!result) return std::nullopt;
  const bool logical = traits.family == Family::kBitwise &&
                       std::ranges::count(operands, Type::kBool, &Scalar::type) == 2;
  return *(logical ? TruthObject(*result != 0) : IntegerObject(*result)).As<Scalar>();
}

Object ParseNumber(Drafter& drafter, std::string_view literal) {
  std::string digits = absl::AsciiStrToLower(literal);
  std::erase(digits, '_');
  if (double real = 0;
      digits.ends_with('j') && absl::SimpleAtod(digits.substr(0, digits.size() - 1), &real))
    return ComplexObject(drafter, FloatObject(0), FloatObject(real));
  const int base = digits.starts_with("0x")   ? 16
                   : digits.starts_with("0o") ? 8
                   : digits.starts_with("0b") ? 2
                                              : 10;
  double real = 0;
  if (base == 10 && digits.find_first_of(".e") != digits.npos && absl::SimpleAtod(digits, &real))
    return FloatObject(real);
  int128 value = 0;
  for (const char digit : digits.substr(base == 10 ? 0 : 2)) {
    const size_t worth = std::string_view("0123456789abcdef").substr(0, base).find(digit);
    if (worth == std::string_view::npos)
      drafter.Refuse("syntax error: ", Quoted(literal), " is no number");
    value = *Fold(drafter, Function::kMultiply, value, base) + worth;
  }
  return IntegerObject(value);
}

}  // namespace reprise::python
