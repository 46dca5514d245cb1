// Which sparse matrices a graph multiplies by often enough to repack them.
#pragma once

#include <vector>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// The symbols of their row offsets. A repacked copy is refreshed at the start of a replay and after
// every write to the entries, so a product must be in a deeper loop than any write.
std::vector<int> WorthRepacking(const Plan& plan);

// Whether `expr` sums a row of a matrix in row groups.
bool IsGroupedSum(const Plan& plan, const Expr& expr);
// The row that a sum over a sparse row is of.
const ExprPtr& RowOf(const Expr& sum);
// The sizes of the matrix, or the transpose, whose row offsets are that symbol.
int RowsDim(const Plan& plan, int offsets);
int ColumnsDim(const Plan& plan, int offsets);

}  // namespace reprise
