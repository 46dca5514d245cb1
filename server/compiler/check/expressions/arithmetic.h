// The type rules of the operators and functions that work per element.
#pragma once

#include "server/compiler/check/scope.h"

namespace reprise {

absl::StatusOr<Operand> ApplyUnary(Scope& scope, Function function, Operand a);
absl::StatusOr<Operand> ApplyBinary(Scope& scope, Function function, const Operand& a,
                                    const Operand& b);
// Unary +.
Operand ApplyPlus(Operand a);
absl::StatusOr<Operand> ApplyCast(Scope& scope, Type type, Operand a);

absl::StatusOr<Operand> ApplyAnd(Scope& scope, const Operand& a, const Operand& b);
absl::StatusOr<Operand> ApplyOr(Scope& scope, const Operand& a, const Operand& b);
absl::StatusOr<Operand> ApplyConditional(Scope& scope, const Operand& condition,
                                         const Operand& then, const Operand& otherwise);

}  // namespace reprise
