// The numbers of the array language, and what its operators do to them (docs/language.md).
#ifndef REPRISE_TESTS_ORACLE_VALUE_H_
#define REPRISE_TESTS_ORACLE_VALUE_H_

#include <limits>
#include <stdexcept>
#include <string_view>

namespace reprise::oracle {

// Holds every value of every element type exactly.
using Value = long double;
static_assert(std::numeric_limits<Value>::digits >= 64);

enum class Type { kF64, kF32, kI32, kI64, kU32, kU64, kU8, kTruth };

// clang-format off
enum class Op {
  kAdd, kSubtract, kMultiply, kDivide, kFloorDivide, kModulo, kPower,
  kBitAnd, kBitOr, kBitXor, kShiftLeft, kShiftRight, kMinimum, kMaximum,
  kLess, kLessEqual, kGreater, kGreaterEqual, kEqual, kNotEqual,
  kAnd, kOr, kNot, kNegate, kPlus, kInvert,
  kAbs, kSign, kRound, kFloor, kCeil, kIsFinite, kSqrt,
  // Libraries round these differently.
  kExp, kExpm1, kLog, kLog1p, kSin, kCos, kTan, kAsin, kAcos, kAtan, kSinh, kCosh, kTanh,
  kErf, kErfc, kAtan2,
  kSum, kMin, kMax, kArgmin, kArgmax, kNorm, kDot,
};
// clang-format on

// The language says that the replay ends with an error here.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The program is of no use as a test: it is ill typed, or two correct daemons could disagree on it.
struct Unsuitable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void Require(bool condition, const char* what) {
  if (!condition) throw Unsuitable(what);
}

inline bool IsFloat(Type type) { return type == Type::kF64 || type == Type::kF32; }
inline bool IsSigned(Type type) { return type == Type::kI32 || type == Type::kI64; }
int Bits(Type type);

// What a sum of such items accumulates in.
inline Type SumType(Type item) {
  if (IsFloat(item)) return Type::kF64;
  return item == Type::kU64 ? Type::kU64 : Type::kI64;
}

// As the language writes them: "f32", "//", "argmin".
std::string_view Spelling(Type type);
std::string_view Spelling(Op op);

// The ends of a type's range; infinities for floats.
Value Lowest(Type type);
Value Highest(Type type);

// A cast or a store: rounds to a float, truncates to an integer. Throws Fault if it does not fit.
Value Convert(Value value, Type type);

// Applies an operator in its result `type`, to which the operands are converted first. A float
// product that rounds is Unsuitable, because a fused multiply-add would not round it.
Value Apply(Op op, Type type, Value a, Value b);
Value Apply(Op op, Type type, Value a);

// Applies a comparison to the values as they are.
bool Holds(Op op, Value a, Value b);

}  // namespace reprise::oracle

#endif  // REPRISE_TESTS_ORACLE_VALUE_H_
