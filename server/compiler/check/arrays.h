// Operations on whole arrays, written out as expressions for one element.
#pragma once

#include <string_view>
#include <vector>

#include "server/compiler/check/scope.h"

namespace reprise {

// All of a symbol: a parameter, a scalar, an array or a sparse matrix.
Operand Whole(const Scope& scope, int symbol);

// `index` as an I64, checked on the device against `axis` of `array`. A negative literal counts
// from the end.
absl::StatusOr<ExprPtr> CheckedIndex(Scope& scope, const Operand& array, size_t axis,
                                     const Operand& index);
absl::StatusOr<Operand> ApplySubscript(Scope& scope, const Operand& array,
                                       const std::vector<Operand>& indices);
absl::StatusOr<Operand> ApplyAttribute(const Scope& scope, const Operand& array,
                                       std::string_view attribute);
absl::StatusOr<Operand> ApplyProduct(Scope& scope, const Operand& a, const Operand& b);
absl::StatusOr<Operand> ApplyDiagonal(Scope& scope, const Operand& matrix);

// `name` is "sum", "min", "max", "argmin" or "argmax".
ExprPtr ApplyReducer(Scope& scope, std::string_view name, std::vector<Range> ranges,
                     const ExprPtr& term);
// The same over all elements, and "norm".
absl::StatusOr<Operand> ApplyReduction(Scope& scope, std::string_view name, const Operand& array);
absl::StatusOr<Operand> ApplyDot(Scope& scope, const Operand& a, const Operand& b);

}  // namespace reprise
