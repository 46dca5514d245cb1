// The functions of single elements and the reducers, which every IR shares, and their properties.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/strings/ascii.h"
#include "server/compiler/ir/types.h"

namespace reprise {

enum class Function : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kPower,
  kMinimum,
  kMaximum,
  kAtan2,
  kBitAnd,
  kBitOr,
  kBitXor,
  kShiftLeft,
  kShiftRight,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kEqual,
  kNotEqual,
  kNegate,
  kBitNot,
  kNot,
  kAbs,
  kSign,
  kIsFinite,
  kCeil,
  kFloor,
  kRound,
  kAcos,
  kAsin,
  kAtan,
  kCos,
  kCosh,
  kErf,
  kErfc,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kSin,
  kSinh,
  kSqrt,
  kTan,
  kTanh,

  // Only programs name these.
  kAcosh,
  kAsinh,
  kAtanh,
  kCbrt,
  kExp2,
  kGamma,
  kLogGamma,
  kLog2,
  kLog10,
  kTrunc,
  kHypot,
  kNextAfter,
  kCopySign,
  kPhiloxLow,  // of a key, a position and a draw: the halves of a block of random bits
  kPhiloxHigh,
  // Only the compiler writes these.
  kSquare,
  kFma,
  kOrder,      // the sign of a - b, for integers with no common type
  kQuotient,   // of a position by a size
  kRemainder,  // likewise; of floats, C's fmod
  kSteps,      // how many values range(begin, end, step) has
  kFound,      // a position from kArgMin or kArgMax; fails if there was none
  kInRange,    // whether a position is below a size; fails if not
  kPosition,   // a Python index as a position below a size; fails, and gives 0, if there is none
  kRequireAtMost,  // whether a <= b; fails if not
  kWatch,          // its operand; notes a NaN or an infinity
  kWatchNan,       // the same for a NaN alone
};

// Functions of a family share their type rule.
enum class Family : uint8_t {
  kWrapping,    // integers wrap around
  kBitwise,     // of integers or truth values
  kShift,       // the count is a U64
  kComparison,  // gives a truth value
  kRounding,    // leaves an integer as it is
  kOfFloats,    // an integer becomes an F64
  kOther,
};

enum class Effort : uint8_t { kMultiplyAdd, kLight, kSlow };

struct FunctionTraits {
  Function function;
  std::string_view name;      // in kernels/
  std::string_view spelling;  // in the array language; empty if it has none
  int arity;
  Family family;
  Effort effort;

  bool is_operator() const {
    return spelling == "not" || (!spelling.empty() && !absl::ascii_isalpha(spelling[0]));
  }
};

const FunctionTraits& TraitsOf(Function function);
std::span<const FunctionTraits> AllFunctions();
std::optional<Function> FindFunction(std::string_view spelling, int arity);
// Whether a call with these types is well formed.
bool Suits(Function function, std::span<const Type> operands, Type result);

enum class Reducer : uint8_t { kSum, kMin, kMax, kArgMin, kArgMax, kNorm, kProduct };

struct ReducerTraits {
  Reducer reducer;
  std::string_view name;      // in kernels/
  std::string_view spelling;  // in the array language
  bool gives_position;
};

const ReducerTraits& TraitsOf(Reducer reducer);
std::span<const ReducerTraits> AllReducers();
std::optional<Reducer> FindReducer(std::string_view spelling);

}  // namespace reprise
