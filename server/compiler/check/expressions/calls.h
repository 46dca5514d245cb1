// Checks the calls of the language's functions.
#pragma once

#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

absl::StatusOr<Operand> CheckCall(Scope& scope, const Syntax& call);

// The error for a `dot` that NumPy would take for a matrix product.
absl::Status DotIsNoMatrixProduct();

}  // namespace reprise
