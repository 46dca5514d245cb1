#include "server/compiler/check/expressions/literal.h"

#include <openssl/bn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <limits>
#include <new>
#include <string>
#include <utility>

#include "absl/strings/charconv.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace reprise {
namespace {

using Big = std::shared_ptr<BIGNUM>;

constexpr int kMostBits = std::numeric_limits<double>::max_exponent;
// Two's complement, low byte first.
using BigBytes = std::array<unsigned char, kMostBits / 8 + 1>;

// With the operands that they get here, OpenSSL's functions fail only for want of memory.
void Must(bool done) {
  if (!done) throw std::bad_alloc();
}

Big NewBig() {
  Big big(BN_new(), BN_free);
  Must(big != nullptr);
  return big;
}

Big BigFrom(const std::string& digits, bool hex = false) {
  Big big = NewBig();
  BIGNUM* target = big.get();
  Must((hex ? BN_hex2bn : BN_dec2bn)(&target, digits.c_str()));
  return big;
}

BN_CTX* Workspace() {
  thread_local const std::unique_ptr<BN_CTX, decltype(&BN_CTX_free)> workspace(BN_CTX_new(),
                                                                               BN_CTX_free);
  Must(workspace != nullptr);
  return workspace.get();
}

// The float nearest to big * 2^exponent.
double Nearest(const BIGNUM* big, int exponent = 0) {
  char* digits = BN_bn2hex(big);
  Must(digits != nullptr);
  const std::string text = absl::StrCat(digits, "p", exponent);
  OPENSSL_free(digits);
  double real = 0;
  const auto parsed =
      absl::from_chars(text.data(), text.data() + text.size(), real, absl::chars_format::hex);
  return parsed.ec != std::errc() && std::abs(real) > 1 ? real * 2 : real;
}

absl::Status TooLarge() { return Invalid("the number is too large even for F64"); }

absl::StatusOr<Literal> WholeLiteral(Big big) {
  const double real = Nearest(big.get());
  if (std::isinf(real)) return TooLarge();
  return Literal{real, std::move(big)};
}

absl::StatusOr<Literal> FoldFloats(Function op, double a, double b) {
  if (op == Function::kAdd) return Literal{a + b};
  if (op == Function::kSubtract) return Literal{a - b};
  if (op == Function::kMultiply) return Literal{a * b};
  if (op == Function::kDivide) return Literal{a / b};
  if (op == Function::kPower) {
    const double power = std::pow(a, b);
    if (std::isfinite(power) || !std::isfinite(a) || !std::isfinite(b)) return Literal{power};
    if (std::isnan(power)) return Invalid("a negative number to this power is complex");
    return a == 0 ? Invalid("zero is raised to a negative power") : TooLarge();
  }
  const double rest = std::fmod(a, b);
  const bool borrows = rest != 0 && (rest < 0) != (b < 0);
  if (op == Function::kModulo)
    return Literal{rest == 0 ? std::copysign(0, b) : borrows ? rest + b : rest};
  const double quotient = (a - rest) / b - borrows;
  if (quotient == 0) return Literal{std::copysign(0, a / b)};
  return Literal{std::floor(quotient) + (quotient - std::floor(quotient) > 0.5)};
}

// Rounded once: the quotient gets more bits than a float has, and a last one for any remainder.
Literal Ratio(const BIGNUM* a, const BIGNUM* b) {
  const int shift = std::max(0, 64 + BN_num_bits(b) - BN_num_bits(a));
  const Big scaled = NewBig(), quotient = NewBig(), rest = NewBig();
  Must(BN_lshift(scaled.get(), a, shift));
  Must(BN_div(quotient.get(), rest.get(), scaled.get(), b, Workspace()));
  if (!BN_is_zero(rest.get())) Must(BN_set_bit(quotient.get(), 0));
  return {std::copysign(Nearest(quotient.get(), -shift),
                        BN_is_negative(a) == BN_is_negative(b) ? 1 : -1)};
}

absl::StatusOr<Literal> Floored(const BIGNUM* a, const BIGNUM* b, bool remainder) {
  const Big quotient = NewBig(), rest = NewBig();
  Must(BN_div(quotient.get(), rest.get(), a, b, Workspace()));
  if (!BN_is_zero(rest.get()) && BN_is_negative(a) != BN_is_negative(b))
    Must(BN_sub_word(quotient.get(), 1) && BN_add(rest.get(), rest.get(), b));
  return WholeLiteral(remainder ? rest : quotient);
}

absl::StatusOr<Literal> Bitwise(Function op, const BIGNUM* a, const BIGNUM* b) {
  BigBytes left{}, right{};
  Must(BN_signed_bn2lebin(a, left.data(), left.size()) > 0 &&
       BN_signed_bn2lebin(b, right.data(), right.size()) > 0);
  std::ranges::transform(left, right, left.begin(), [&](unsigned x, unsigned y) {
    return op == Function::kBitAnd ? x & y : op == Function::kBitOr ? x | y : x ^ y;
  });
  const Big result = NewBig();
  Must(BN_signed_lebin2bn(left.data(), left.size(), result.get()) != nullptr);
  return WholeLiteral(result);
}

absl::StatusOr<Literal> FoldIntegers(Function op, const Literal& left, const Literal& right) {
  const BIGNUM* a = left.whole.get();
  const BIGNUM* b = right.whole.get();
  if (op == Function::kDivide) return Ratio(a, b);
  if (op == Function::kFloorDivide || op == Function::kModulo)
    return Floored(a, b, op == Function::kModulo);
  if (op == Function::kBitAnd || op == Function::kBitOr || op == Function::kBitXor)
    return Bitwise(op, a, b);
  const Big result = NewBig();
  if (op == Function::kShiftLeft || op == Function::kShiftRight) {
    if (right.real < 0) return Invalid("the count of a shift is negative");
    const int count = std::min<double>(right.real, kMostBits);
    Must(BN_lshift(result.get(), op == Function::kShiftLeft ? a : BN_value_one(), count));
    if (op == Function::kShiftRight) return Floored(a, result.get(), false);
  } else if (op == Function::kPower) {
    if (right.real < 0) return FoldFloats(op, left.real, right.real);
    if (std::abs(left.real) <= 1)  // Only whether the exponent is 0, odd or even matters.
      return right.real == 0 ? WholeLiteral(BigFrom("1"))
             : BN_is_odd(b)  ? left
                             : FoldLiteral(Function::kAbs, left);
    if (std::log2(std::abs(left.real)) * right.real > kMostBits + 1) return TooLarge();
    Must(BN_exp(result.get(), a, b, Workspace()));
  } else if (op == Function::kMultiply) {
    Must(BN_mul(result.get(), a, b, Workspace()));
  } else {
    Must((op == Function::kAdd ? BN_add : BN_sub)(result.get(), a, b));
  }
  return WholeLiteral(result);
}

}  // namespace

absl::StatusOr<Literal> ParseLiteral(std::string_view text, bool integer) {
  std::string digits = absl::StrReplaceAll(text, {{"_", ""}});
  if (double real = 0; !integer && absl::SimpleAtod(digits, &real)) return Literal{real};
  const bool hex = digits.find_first_of("xX") != std::string::npos;
  if (hex) digits.erase(0, 2);
  if (digits.empty()) return Invalid(Quoted(text), " is no number");
  if (!hex && digits[0] == '0' && digits.find_first_not_of('0') != std::string::npos)
    return Invalid("the integer ", Quoted(text), " starts with 0, and there are no octal numbers");
  if (digits.size() > kMostBits) return TooLarge();
  return WholeLiteral(BigFrom(digits, hex));
}

ArrayPtr ConstantOf(const Literal& literal) {
  const BIGNUM* whole = literal.whole.get();
  if (whole != nullptr && BN_num_bits(whole) <= 64) {
    const uint64_t size = BN_get_word(whole);
    if (!BN_is_negative(whole))
      return arrays::Constant(size, std::in_range<int64_t>(size) ? Type::kI64 : Type::kU64);
    if (size <= uint64_t{1} << 63) return arrays::Integer(0 - size);
  }
  return arrays::Constant(literal.real, Type::kF64);
}

absl::StatusOr<Literal> FoldLiteral(Function op, const Literal& a) {
  if (op == Function::kAbs && !std::signbit(a.real)) return a;
  if (!a.whole) return Literal{-a.real};
  return FoldIntegers(Function::kSubtract, {.whole = BigFrom(op == Function::kBitNot ? "-1" : "0")},
                      a);
}

absl::StatusOr<Literal> FoldLiterals(Function op, const Literal& a, const Literal& b) {
  if (b.real == 0 &&
      (op == Function::kDivide || op == Function::kFloorDivide || op == Function::kModulo))
    return Invalid("division by zero; for an infinity or a NaN, write inf or nan");
  return a.whole && b.whole ? FoldIntegers(op, a, b) : FoldFloats(op, a.real, b.real);
}

bool CompareLiterals(Function op, const Literal& a, const Literal& b) {
  std::partial_ordering order = a.real <=> b.real;
  if (order == 0 && (a.whole || b.whole)) {
    const auto exact = [](const Literal& x) -> std::shared_ptr<const BIGNUM> {
      return x.whole ? x.whole : BigFrom(absl::StrFormat("%.0f", x.real));
    };
    order = BN_cmp(exact(a).get(), exact(b).get()) <=> 0;
  }
  if (op == Function::kNotEqual) return order != 0;
  return (order < 0 && (op == Function::kLess || op == Function::kLessEqual)) ||
         (order > 0 && (op == Function::kGreater || op == Function::kGreaterEqual)) ||
         (order == 0 && op != Function::kLess && op != Function::kGreater);
}

}  // namespace reprise
