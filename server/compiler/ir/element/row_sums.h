// The parts of a kRowSum, and of the sparse matrix that it reads.
#pragma once

#include "server/compiler/ir/element/control_flow.h"

namespace reprise {

inline const ExprPtr& RowOf(const Expr& sum) { return sum.ranges[0].begin->args[0]; }
// The array that holds the matrix in row groups, or the sums over the pieces of its long rows.
// kNone if the sum reads the matrix as it was sent.
inline int RepackedArrayOf(const Expr& sum) {
  return sum.args.size() > 1 ? sum.args[1]->id : kNone;
}

// Whether `expr` sums a row of a matrix in row groups.
inline bool IsGroupedSum(const Tables& tables, const Expr& expr) {
  return expr.kind == Expr::kRowSum && RepackedArrayOf(expr) != kNone &&
         HasRowGroups(tables.LayoutOf(expr.id));
}

// The sizes of the matrix, or the transpose, whose row offsets are that symbol.
inline int RowsDim(const Tables& tables, int offsets) {
  const Symbol& part = tables.symbols[offsets];
  return tables.symbols[part.matrix].shape[IsOfTranspose(part.part) ? 1 : 0];
}
inline int ColumnsDim(const Tables& tables, int offsets) {
  const Symbol& part = tables.symbols[offsets];
  return tables.symbols[part.matrix].shape[IsOfTranspose(part.part) ? 0 : 1];
}

}  // namespace reprise
