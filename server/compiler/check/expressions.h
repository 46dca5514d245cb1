// Turns the syntax of an expression into the typed tree.
#pragma once

#include <functional>
#include <string_view>

#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// Any expression but a bare sparse matrix.
absl::StatusOr<Operand> CheckExpression(Scope& scope, const Syntax& syntax);
absl::StatusOr<Operand> CheckScalar(Scope& scope, const Syntax& syntax);
// A scalar integer, as an I64.
absl::StatusOr<ExprPtr> CheckInteger(Scope& scope, const Syntax& syntax);

// What `range(...)` runs over. Steps are written out: `range` always counts by one, and `value`
// is what the user's name stands for.
struct CountedRange {
  Range range;
  ExprPtr value;
};
// `function` is the name that the call must have. If the loop's body can change what a bound reads,
// `pin` turns the bound into something that keeps its value.
absl::StatusOr<CountedRange> CheckRange(Scope& scope, const Syntax& call, std::string_view function,
                                        const std::function<ExprPtr(const ExprPtr&)>& pin = {});

// The error for a `dot` that NumPy would take for a matrix product.
absl::Status DotIsNoMatrixProduct();

}  // namespace reprise
