#include "server/compiler/ir/function.h"

#include <algorithm>
#include <cstddef>

namespace reprise {
namespace {

constexpr FunctionTraits kFunctions[] = {
    {Function::kAdd, "Add", "+", 2, Family::kWrapping, Effort::kMultiplyAdd},
    {Function::kSubtract, "Subtract", "-", 2, Family::kWrapping, Effort::kMultiplyAdd},
    {Function::kMultiply, "Multiply", "*", 2, Family::kWrapping, Effort::kMultiplyAdd},
    {Function::kDivide, "Divide", "/", 2, Family::kOfFloats, Effort::kSlow},
    {Function::kFloorDivide, "FloorDivide", "//", 2, Family::kOther, Effort::kSlow},
    {Function::kModulo, "Modulo", "%", 2, Family::kOther, Effort::kSlow},
    {Function::kPower, "Power", "**", 2, Family::kOther, Effort::kSlow},
    {Function::kMinimum, "Minimum", "minimum", 2, Family::kOther, Effort::kLight},
    {Function::kMaximum, "Maximum", "maximum", 2, Family::kOther, Effort::kLight},
    {Function::kAtan2, "Atan2", "atan2", 2, Family::kOfFloats, Effort::kSlow},
    {Function::kBitAnd, "BitAnd", "&", 2, Family::kBitwise, Effort::kLight},
    {Function::kBitOr, "BitOr", "|", 2, Family::kBitwise, Effort::kLight},
    {Function::kBitXor, "BitXor", "^", 2, Family::kBitwise, Effort::kLight},
    {Function::kShiftLeft, "ShiftLeft", "<<", 2, Family::kShift, Effort::kLight},
    {Function::kShiftRight, "ShiftRight", ">>", 2, Family::kShift, Effort::kLight},
    {Function::kLess, "Less", "<", 2, Family::kComparison, Effort::kLight},
    {Function::kLessEqual, "LessEqual", "<=", 2, Family::kComparison, Effort::kLight},
    {Function::kGreater, "Greater", ">", 2, Family::kComparison, Effort::kLight},
    {Function::kGreaterEqual, "GreaterEqual", ">=", 2, Family::kComparison, Effort::kLight},
    {Function::kEqual, "Equal", "==", 2, Family::kComparison, Effort::kLight},
    {Function::kNotEqual, "NotEqual", "!=", 2, Family::kComparison, Effort::kLight},
    {Function::kNegate, "Negate", "-", 1, Family::kWrapping, Effort::kMultiplyAdd},
    {Function::kBitNot, "BitNot", "~", 1, Family::kBitwise, Effort::kLight},
    {Function::kNot, "Not", "not", 1, Family::kOther, Effort::kLight},
    {Function::kAbs, "Abs", "abs", 1, Family::kOther, Effort::kLight},
    {Function::kSign, "Sign", "sign", 1, Family::kOther, Effort::kLight},
    {Function::kIsFinite, "IsFinite", "isfinite", 1, Family::kOther, Effort::kLight},
    {Function::kCeil, "Ceil", "ceil", 1, Family::kRounding, Effort::kLight},
    {Function::kFloor, "Floor", "floor", 1, Family::kRounding, Effort::kLight},
    {Function::kRound, "Round", "round", 1, Family::kRounding, Effort::kLight},
    {Function::kAcos, "Acos", "acos", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kAsin, "Asin", "asin", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kAtan, "Atan", "atan", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kCos, "Cos", "cos", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kCosh, "Cosh", "cosh", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kErf, "Erf", "erf", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kErfc, "Erfc", "erfc", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kExp, "Exp", "exp", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kExpm1, "Expm1", "expm1", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kLog, "Log", "log", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kLog1p, "Log1p", "log1p", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kSin, "Sin", "sin", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kSinh, "Sinh", "sinh", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kSqrt, "Sqrt", "sqrt", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kTan, "Tan", "tan", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kTanh, "Tanh", "tanh", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kAcosh, "Acosh", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kAsinh, "Asinh", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kAtanh, "Atanh", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kCbrt, "Cbrt", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kExp2, "Exp2", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kGamma, "Gamma", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kLogGamma, "LogGamma", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kLog2, "Log2", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kLog10, "Log10", "", 1, Family::kOfFloats, Effort::kSlow},
    {Function::kTrunc, "Trunc", "", 1, Family::kRounding, Effort::kLight},
    {Function::kHypot, "Hypot", "", 2, Family::kOfFloats, Effort::kSlow},
    {Function::kNextAfter, "NextAfter", "", 2, Family::kOfFloats, Effort::kSlow},
    {Function::kCopySign, "CopySign", "", 2, Family::kOfFloats, Effort::kLight},
    {Function::kPhiloxLow, "PhiloxLow", "", 3, Family::kBitwise, Effort::kSlow},
    {Function::kPhiloxHigh, "PhiloxHigh", "", 3, Family::kBitwise, Effort::kSlow},
    {Function::kSquare, "Square", "", 1, Family::kOther, Effort::kLight},
    {Function::kFma, "Fma", "", 3, Family::kOfFloats, Effort::kMultiplyAdd},
    {Function::kOrder, "Order", "", 2, Family::kOther, Effort::kLight},
    {Function::kQuotient, "Quotient", "", 2, Family::kOther, Effort::kSlow},
    {Function::kRemainder, "Remainder", "", 2, Family::kOther, Effort::kSlow},
    {Function::kSteps, "Steps", "", 3, Family::kOther, Effort::kLight},
    {Function::kFound, "Found", "", 1, Family::kOther, Effort::kLight},
    {Function::kInRange, "InRange", "", 2, Family::kOther, Effort::kLight},
    {Function::kPosition, "Position", "", 2, Family::kOther, Effort::kLight},
    {Function::kRequireAtMost, "RequireAtMost", "", 2, Family::kOther, Effort::kLight},
    {Function::kWatch, "Watch", "", 1, Family::kOther, Effort::kLight},
    {Function::kWatchNan, "WatchNan", "", 1, Family::kOther, Effort::kLight},
};

constexpr ReducerTraits kReducers[] = {
    {Reducer::kSum, "Sum", "sum", false},          {Reducer::kMin, "Min", "min", false},
    {Reducer::kMax, "Max", "max", false},          {Reducer::kArgMin, "ArgMin", "argmin", true},
    {Reducer::kArgMax, "ArgMax", "argmax", true},  {Reducer::kNorm, "Norm", "norm", false},
    {Reducer::kProduct, "Product", "prod", false},
};

template <typename Row, size_t kCount, typename Key>
constexpr bool IsIndexedBy(const Row (&table)[kCount], Key Row::* key) {
  for (size_t k = 0; k < kCount; ++k) {
    if (static_cast<size_t>(table[k].*key) != k) return false;
  }
  return true;
}
static_assert(IsIndexedBy(kFunctions, &FunctionTraits::function));
static_assert(IsIndexedBy(kReducers, &ReducerTraits::reducer));

}  // namespace

const FunctionTraits& TraitsOf(Function function) {
  return kFunctions[static_cast<size_t>(function)];
}

std::span<const FunctionTraits> AllFunctions() { return kFunctions; }

std::optional<Function> FindFunction(std::string_view spelling, int arity) {
  for (const FunctionTraits& traits : kFunctions) {
    if (traits.arity == arity && traits.spelling == spelling) return traits.function;
  }
  return std::nullopt;
}

bool Suits(Function function, std::span<const Type> operands, Type result) {
  const FunctionTraits& traits = TraitsOf(function);
  if (std::ssize(operands) != traits.arity) return false;
  const bool alike = std::ranges::count(operands, operands[0]) == traits.arity;
  const bool closed = alike && operands[0] == result;
  switch (traits.family) {
    case Family::kWrapping:
      return closed && result != Type::kBool;
    case Family::kBitwise:
      return closed && !IsFloat(result);
    case Family::kShift:
      return operands[0] == result && !IsFloat(result) && operands[1] == Type::kU64;
    case Family::kComparison:
      return alike && result == Type::kBool;
    case Family::kRounding:
    case Family::kOfFloats:
      return closed && IsFloat(result);
    case Family::kOther:
      return function == Function::kOrder || closed || (alike && result == Type::kBool);
  }
  return false;
}

const ReducerTraits& TraitsOf(Reducer reducer) { return kReducers[static_cast<size_t>(reducer)]; }

std::span<const ReducerTraits> AllReducers() { return kReducers; }

std::optional<Reducer> FindReducer(std::string_view spelling) {
  for (const ReducerTraits& traits : kReducers) {
    if (traits.spelling == spelling) return traits.reducer;
  }
  return std::nullopt;
}

}  // namespace reprise
