// Warns of what is legal, but almost surely not what the user meant.
#pragma once

#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// `x =- 1`.
void WarnOfReversedOperator(Scope& scope, const StatementSyntax& assignment);
// `n^2`. `a` and `b` are the checked operands of `syntax`.
void WarnOfCaret(Scope& scope, const Syntax& syntax, const Operand& a, const Operand& b);
// A subscript on the left that runs where it was meant to pick, or the reverse. Call it before the
// new names among them become locals.
void WarnOfSubscripts(Scope& scope, const StatementSyntax& assignment, const Shape& shape);
// Parameters and temporaries that nothing reads. Call it after the last node.
void WarnOfUnreadNames(Scope& scope);

}  // namespace reprise
