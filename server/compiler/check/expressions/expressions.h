// Turns the syntax of an expression into a value of the array IR.
#pragma once

#include <vector>

#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

absl::StatusOr<Operand> CheckOperand(Scope& scope, const Syntax& syntax);
// The same, but it refuses a bare sparse matrix.
absl::StatusOr<Operand> CheckExpression(Scope& scope, const Syntax& syntax);
// CheckExpression of each.
absl::StatusOr<std::vector<Operand>> CheckChildren(Scope& scope, const Syntax& syntax);
absl::StatusOr<Operand> CheckScalar(Scope& scope, const Syntax& syntax);
// A scalar integer, as an I64.
absl::StatusOr<ArrayPtr> CheckInteger(Scope& scope, const Syntax& syntax);

// The function that an augmented assignment, such as `+=`, applies.
Function FunctionOfAssignment(const StatementSyntax& assignment);

}  // namespace reprise
