// Evaluates on the host the expressions that shapes, launch sizes and kernels' scalars are made of.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/compiler/ir/expr.h"

namespace reprise {

// By symbol: the bits of each parameter and extent that has a value.
using HostValues = std::vector<std::optional<uint64_t>>;

// A function of a single operand gets it twice. nullopt if the host lacks it, or the result
// overflows or is an error.
std::optional<int64_t> ApplyToIntegers(Function function, int64_t a, int64_t b);

// Whether `expr` is I64 arithmetic on literals, parameters and extents.
bool IsHostInteger(const ExprPtr& expr);

// nullopt if it is no host integer, lacks a value, overflows or divides by zero.
std::optional<int64_t> EvaluateOnHost(const ExprPtr& expr, const HostValues& values);

// The same two with floats and casts as well. The second also takes conditions and other integers.
bool IsHostNumber(const ExprPtr& expr);
std::optional<Number> EvaluateNumber(const ExprPtr& expr, const HostValues& values);
Type TypeOfHostNumber(const ExprPtr& expr);

// The value of a host integer that is a constant, and else nullopt.
std::optional<int64_t> ConstantInteger(const ExprPtr& expr);

}  // namespace reprise
