// The type rules of the operators and functions that work per element.
#pragma once

#include <string_view>
#include <vector>

#include "server/compiler/check/scope.h"

namespace reprise {

Type Promote(Type a, Strength a_strength, Type b, Strength b_strength);

// The site at which a cast fails, or kNone if every value fits.
int SiteOfCast(Scope& scope, Type from, Type to);
// `value` as a `type`. Where an integer type may be too small for it, that is checked on the
// device.
ArrayPtr Convert(Scope& scope, const ArrayPtr& value, Type type);
// The same where it wraps around instead.
ArrayPtr Wrap(Scope& scope, const Operand& a, Type type);
// The type in which an operator meets its operands.
Type CommonType(const Operand& a, const Operand& b);
// Whether `value` is not 0.
ArrayPtr TruthOf(Scope& scope, const Operand& value);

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
