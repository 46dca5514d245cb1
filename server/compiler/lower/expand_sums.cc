// The part of Expander that writes out reductions and contractions.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "server/compiler/lower/expand.h"

namespace reprise {

// The operations that take one read its rows themselves.
ExprPtr Expander::Expand(const op::Matrix&, const Array&, const Position&) { std::abort(); }

ExprPtr Expander::Expand(const op::Reduce& op, const Array& array, const Position& at) {
  const ArrayPtr& operand = array.operands[0];
  std::vector<Range> ranges;
  Position inner;
  for (int axis = 0; axis < operand->rank(); ++axis) {
    if (std::ranges::binary_search(op.axes, axis)) {
      ranges.push_back(Across(NewVariable(), operand->shape[axis]));
      inner.push_back(Variable(ranges.back().variable));
    } else {
      inner.push_back(at[axis - ranges.size()]);
    }
  }
  return Reduce(op.reducer, std::move(ranges), Element(operand, inner));
}

ExprPtr Expander::Expand(const op::Fold& op, const Array& array, const Position&) {
  const Range range = {op.variable, Scalar(array.operands[0]), Scalar(array.operands[1])};
  return Reduce(op.reducer, {range}, Scalar(array.operands[2]));
}

ExprPtr Expander::SumOverRow(const Array& matrix, const ExprPtr& row,
                             absl::FunctionRef<ExprPtr(const ExprPtr&, const ExprPtr&)> term) {
  const op::Matrix& which = *matrix.As<op::Matrix>();
  const SparseRows rows = RowsOf(symbols_[which.symbol], which.transposed);
  const ExprPtr entry = Variable(NewVariable());
  const ExprPtr next = Call(Function::kAdd, Type::kI64, {row, Integer(1)});
  ExprPtr summed =
      term(Load(rows.values, matrix.type, {entry}), Load(rows.columns, Type::kI64, {entry}));
  const Type type = summed->type;
  return Make({.kind = Expr::kRowSum,
               .type = type,
               .id = rows.offsets,
               .args = {std::move(summed)},
               .ranges = {{entry->id, Load(rows.offsets, Type::kI64, {row}),
                           Load(rows.offsets, Type::kI64, {next})}}});
}

ExprPtr Expander::Expand(const op::Contract& op, const Array& array, const Position& at) {
  const ArrayPtr& left = array.operands[0];
  const ArrayPtr& right = array.operands[1];
  Position by_label = at;
  std::vector<Range> ranges;
  const auto element = [&](const ArrayPtr& operand, const std::vector<int>& labels) {
    Position inner;
    for (size_t axis = 0; axis < labels.size(); ++axis) {
      by_label.resize(std::max<size_t>(by_label.size(), labels[axis] + 1));
      ExprPtr& position = by_label[labels[axis]];
      if (!position) {
        ranges.push_back(Across(NewVariable(), operand->shape[axis]));
        position = Variable(ranges.back().variable);
      }
      inner.push_back(position);
    }
    return Element(operand, inner);
  };
  const Type wide = AccumulatorOf(array.type);
  const auto times_right = [&](const ExprPtr& factor) {
    return Call(Function::kMultiply, wide,
                {Cast(factor, wide), Cast(element(right, op.right), wide)});
  };
  if (left->Is<op::Matrix>()) {
    const auto term = [&](const ExprPtr& value, const ExprPtr& column) {
      by_label.push_back(column);
      return times_right(value);
    };
    return Cast(SumOverRow(*left, at[op.left[0]], term), array.type);
  }
  const ExprPtr term = times_right(element(left, op.left));
  return Cast(ranges.empty() ? term : Reduce(Reducer::kSum, std::move(ranges), term), array.type);
}

// Entries that repeat a position add up.
ExprPtr Expander::Expand(const op::Diagonal&, const Array& array, const Position& at) {
  const auto term = [&](const ExprPtr& value, const ExprPtr& column) {
    const ExprPtr on_diagonal = Call(Function::kEqual, Type::kBool, {column, at[0]});
    return Cast(Select(on_diagonal, value, Constant(0.0, array.type)), AccumulatorOf(array.type));
  };
  return Cast(SumOverRow(*array.operands[0], at[0], term), array.type);
}

}  // namespace reprise
