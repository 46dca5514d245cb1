// Writes out a value of the array IR as the expression for one of its elements.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "server/compiler/ir/array/program.h"
#include "server/compiler/ir/expr.h"

namespace reprise {

// What is shared in the values that one Expander is given is shared in its expressions.
class Expander {
 public:
  using Position = std::vector<ExprPtr>;

  // It takes new variables from `variables`.
  Expander(const std::vector<Symbol>& symbols, const std::vector<Dim>& dims, int& variables)
      : symbols_(symbols), dims_(dims), variables_(variables) {}

  // `at` is in range. A scalar ignores it.
  ExprPtr Element(const ArrayPtr& array, const Position& at);
  ExprPtr Scalar(const ArrayPtr& array) { return Element(array, {}); }

  // From now on, the Local `variable` stands for `value`.
  void Bind(int variable, ExprPtr value);
  int NewVariable() { return variables_++; }

  // The position in `shape` of the element that comes `offset` after the first.
  Position Unflatten(const ExprPtr& offset, const Shape& shape);

  // A kDim, or a kLength if the size is known only in a replay.
  ExprPtr SizeOfDim(int dim);
  Range Across(int variable, int dim) { return {variable, Integer(0), SizeOfDim(dim)}; }
  // The axis variables over `shape`.
  std::vector<Range> Across(const Shape& shape);

 private:
  ExprPtr Expand(const op::Constant& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Size& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Parameter& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Contents& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Local& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Apply& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Cast& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Select& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::View& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Reshape& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Gather& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Tabulate& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Materialize& op, const Array& array, const Position& at);
  // The element of `array` at `at`, where each position that has a site is checked.
  ExprPtr CheckedElement(const ArrayPtr& array, Position at, std::span<const int> sites);

  // expand_sums.cc
  ExprPtr Expand(const op::Matrix& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Reduce& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Contract& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Diagonal& op, const Array& array, const Position& at);
  ExprPtr Expand(const op::Fold& op, const Array& array, const Position& at);
  // The sum of term(value, column) over the entries in `row` of a Matrix.
  ExprPtr SumOverRow(const Array& matrix, const ExprPtr& row,
                     absl::FunctionRef<ExprPtr(const ExprPtr&, const ExprPtr&)> term);

  const std::vector<Symbol>& symbols_;
  const std::vector<Dim>& dims_;
  int& variables_;
  std::map<int, ExprPtr> bound_;
  absl::flat_hash_map<std::pair<ArrayPtr, Position>, ExprPtr> done_;
};

}  // namespace reprise
