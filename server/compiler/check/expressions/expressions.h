// Turns the syntax of an expression into a value of the array IR.
#pragma once

#include <string_view>

#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// Any expression but a bare sparse matrix.
absl::StatusOr<Operand> CheckExpression(Scope& scope, const Syntax& syntax);
absl::StatusOr<Operand> CheckScalar(Scope& scope, const Syntax& syntax);
// A scalar integer, as an I64.
absl::StatusOr<ArrayPtr> CheckInteger(Scope& scope, const Syntax& syntax);

// What `range(...)` runs over. Steps are written out: `variable` counts by one over [begin, end).
struct CountedRange {
  int variable;
  ArrayPtr begin;
  ArrayPtr end;
  // Null unless it has steps.
  ArrayPtr first = {};
  ArrayPtr step = {};

  // What the user's name stands for when the count is at `position`.
  ArrayPtr ValueAt(const ArrayPtr& position) const;
  Operand Name() const { return {ValueAt(arrays::Local(variable))}; }
};
// `function` is the name that the call must have. If the loop's body can change what a bound reads,
// `pin` turns the bound into something that keeps its value.
absl::StatusOr<CountedRange> CheckRange(Scope& scope, const Syntax& call, std::string_view function,
                                        const ArrayChange& pin = {});

// The function that an augmented assignment, such as `+=`, applies.
Function FunctionOfAssignment(const StatementSyntax& assignment);

// The error for a `dot` that NumPy would take for a matrix product.
absl::Status DotIsNoMatrixProduct();

}  // namespace reprise
