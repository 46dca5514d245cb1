// The shape and type rules of the operations on whole arrays.
#pragma once

#include <string_view>
#include <vector>

#include "server/compiler/check/scope.h"

namespace reprise {

// All of a symbol: a parameter, a scalar, an array or a sparse matrix.
Operand Whole(const Scope& scope, int symbol);

// Each index is checked on the device. A negative literal counts from the end.
absl::StatusOr<Operand> ApplySubscript(Scope& scope, const Operand& array,
                                       const std::vector<Operand>& indices);
absl::StatusOr<Operand> ApplyAttribute(const Scope& scope, const Operand& array,
                                       std::string_view attribute);
absl::StatusOr<Operand> ApplyProduct(Scope& scope, const Operand& a, const Operand& b);
absl::StatusOr<Operand> ApplyDot(Scope& scope, const Operand& a, const Operand& b);
absl::StatusOr<Operand> ApplyDiagonal(Scope& scope, const Operand& matrix);

// Over all elements.
absl::StatusOr<Operand> ApplyReduction(Scope& scope, Reducer reducer, const Operand& array);
// What `reducer` combines for the elements `term`.
ArrayPtr TermFor(Reducer reducer, const ArrayPtr& term);
// What the user gets of its `result`: a position fails if there was none.
ArrayPtr ResultOf(Scope& scope, Reducer reducer, const ArrayPtr& result);

// Declares the temporary that holds the values of a sparse matrix's transpose.
void RequireTranspose(Scope& scope, int matrix);

}  // namespace reprise
