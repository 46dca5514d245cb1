// The type rules of the operators and functions that work per element.
#pragma once

#include <string_view>
#include <vector>

#include "server/compiler/check/scope.h"

namespace reprise {

Type Promote(Type a, Strength a_strength, Type b, Strength b_strength);

// `value` as a `type`. Where an integer type may be too small for it, that is checked on the
// device.
ExprPtr Convert(Scope& scope, const ExprPtr& value, Type type);
// The same where it wraps around instead.
ExprPtr Wrap(Scope& scope, const Operand& a, Type type);
// The type in which an operator meets its operands.
Type CommonType(const Operand& a, const Operand& b);
// Whether `value` is not 0.
ExprPtr TruthOf(Scope& scope, const Operand& value);

absl::StatusOr<Operand> ApplyUnary(Scope& scope, std::string_view op, Operand a);
// Arithmetic, bit, comparison and logical operators, and "minimum" and "maximum".
absl::StatusOr<Operand> ApplyBinary(Scope& scope, std::string_view op, const Operand& a,
                                    const Operand& b);
absl::StatusOr<Operand> ApplyConditional(Scope& scope, const Operand& condition,
                                         const Operand& then, const Operand& otherwise);

// The functions of one element, casts among them.
const std::vector<std::string_view>& ElementFunctions();
absl::StatusOr<Operand> ApplyFunction(Scope& scope, std::string_view name, Operand a);

}  // namespace reprise
