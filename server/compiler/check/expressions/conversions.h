// The type in which operands meet, and how a value gets there.
#pragma once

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
// In a loop's test, notes a NaN, or an infinity that is not a bare parameter or a literal.
ArrayPtr Watched(Scope& scope, const ArrayPtr& value);

}  // namespace reprise
