#include "server/compiler/lower/expand.h"

#include <utility>
#include <variant>

#include "server/compiler/ir/budget.h"

namespace reprise {

ExprPtr Expander::SizeOfDim(int dim) {
  if (!dims_[dim].length) return Leaf(Expr::kDim, Type::kI64, dim);
  return Make({.kind = Expr::kLength, .id = dim, .args = {Scalar(dims_[dim].length)}});
}

std::vector<Range> Expander::Across(const Shape& shape) {
  std::vector<Range> ranges;
  for (int dim : shape) ranges.push_back(Across(ranges.size(), dim));
  return ranges;
}

ExprPtr Expander::Element(const ArrayPtr& array, const Position& at) {
  if (array->rank() == 0 && !at.empty()) return Element(array, {});
  Budget::Spend(5);
  const auto afresh = [&] {
    return std::visit([&](const auto& op) { return Expand(op, *array, at); }, array->op);
  };
  if (array->operands.empty() || array.use_count() == 1) return afresh();
  std::pair key(array, at);
  if (const auto found = done_.find(key); found != done_.end()) return found->second;
  ExprPtr element = afresh();
  return done_[std::move(key)] = std::move(element);
}

void Expander::Bind(int variable, ExprPtr value) {
  bound_[variable] = std::move(value);
  done_.clear();
}

Expander::Position Expander::Unflatten(const ExprPtr& offset, const Shape& shape) {
  Position at(shape.size());
  ExprPtr rest = offset;
  for (size_t axis = shape.size(); axis-- > 1;) {
    at[axis] = Call(Function::kRemainder, Type::kI64, {rest, SizeOfDim(shape[axis])});
    rest = Call(Function::kQuotient, Type::kI64, {rest, SizeOfDim(shape[axis])});
  }
  if (!at.empty()) at[0] = rest;
  return at;
}

ExprPtr Expander::Expand(const op::Constant& op, const Array& array, const Position&) {
  return Make({.type = array.type, .bits = op.bits});
}

ExprPtr Expander::Expand(const op::Size& op, const Array&, const Position&) {
  return SizeOfDim(op.dim);
}

ExprPtr Expander::Expand(const op::Parameter& op, const Array& array, const Position&) {
  return Leaf(Expr::kHost, array.type, op.symbol);
}

ExprPtr Expander::Expand(const op::Contents& op, const Array& array, const Position& at) {
  return at.empty() ? Leaf(Expr::kScalar, array.type, op.symbol) : Load(op.symbol, array.type, at);
}

ExprPtr Expander::Expand(const op::Local& op, const Array& array, const Position&) {
  const auto found = bound_.find(op.variable);
  return found == bound_.end() ? Leaf(Expr::kVariable, array.type, op.variable) : found->second;
}

ExprPtr Expander::Expand(const op::Apply& op, const Array& array, const Position& at) {
  std::vector<ExprPtr> args;
  args.reserve(array.operands.size());
  for (const ArrayPtr& operand : array.operands) args.push_back(Element(operand, at));
  return Call(op.function, array.type, std::move(args), op.site);
}

ExprPtr Expander::Expand(const op::Cast& op, const Array& array, const Position& at) {
  return Cast(Element(array.operands[0], at), array.type, op.site);
}

ExprPtr Expander::Expand(const op::Select&, const Array& array, const Position& at) {
  ExprPtr condition = Element(array.operands[0], at);
  ExprPtr then = Element(array.operands[1], at);
  return Select(std::move(condition), std::move(then), Element(array.operands[2], at));
}

ExprPtr Expander::Expand(const op::View& op, const Array& array, const Position& at) {
  Position inner;
  std::vector<int> sites;
  for (int k = 0; k < std::ssize(op.axes); ++k) {
    const op::View::Axis& axis = op.axes[k];
    sites.push_back(axis.site);
    if (axis.along == kNone) {
      inner.push_back(Scalar(array.operands[k + 1]));
      continue;
    }
    ExprPtr position = at[axis.along];
    if (axis.step != 1)
      position = Call(Function::kMultiply, Type::kI64, {position, Integer(axis.step)});
    if (IntegerIn(*array.operands[k + 1]) != 0)
      position = Call(Function::kAdd, Type::kI64, {position, Scalar(array.operands[k + 1])});
    inner.push_back(std::move(position));
  }
  return CheckedElement(array.operands[0], std::move(inner), sites);
}

ExprPtr Expander::Expand(const op::Reshape&, const Array& array, const Position& at) {
  ExprPtr offset = at.empty() ? Integer(0) : at[0];
  for (size_t axis = 1; axis < at.size(); ++axis) {
    offset = Call(Function::kMultiply, Type::kI64, {offset, SizeOfDim(array.shape[axis])});
    offset = Call(Function::kAdd, Type::kI64, {offset, at[axis]});
  }
  return Element(array.operands[0], Unflatten(offset, array.operands[0]->shape));
}

ExprPtr Expander::Expand(const op::Gather& op, const Array& array, const Position& at) {
  const auto rest = at.end() - (array.operands[0]->rank() - std::ssize(op.sites));
  const Position first(at.begin(), rest);
  Position inner;
  for (size_t k = 1; k < array.operands.size(); ++k)
    inner.push_back(Element(array.operands[k], first));
  inner.insert(inner.end(), rest, at.end());
  return CheckedElement(array.operands[0], std::move(inner), op.sites);
}

// A load checks its own indices. What is computed is evaluated only if they are in range.
ExprPtr Expander::CheckedElement(const ArrayPtr& array, Position at, std::span<const int> sites) {
  ExprPtr in_range;
  for (size_t axis = 0; axis < sites.size(); ++axis) {
    if (sites[axis] == kNone) continue;
    const int dim = array->shape[axis];
    if (IsStored(*array)) {
      at[axis] = Make({.kind = Expr::kIndex, .id = dim, .site = sites[axis], .args = {at[axis]}});
      continue;
    }
    ExprPtr test = Call(Function::kInRange, Type::kBool, {at[axis], SizeOfDim(dim)}, sites[axis]);
    in_range = in_range ? And(in_range, test) : test;
  }
  ExprPtr element = Element(array, at);
  return in_range ? Select(in_range, element, Constant(0.0, array->type)) : element;
}

ExprPtr Expander::Expand(const op::Tabulate& op, const Array& array, const Position& at) {
  Expander inner(symbols_, dims_, variables_);
  inner.bound_ = bound_;
  for (size_t k = 0; k < op.variables.size(); ++k) inner.Bind(op.variables[k], at[k]);
  return inner.Element(array.operands[0], Position(at.begin() + op.variables.size(), at.end()));
}

ExprPtr Expander::Expand(const op::Materialize&, const Array& array, const Position& at) {
  Expr stored = {.kind = Expr::kStored, .type = array.type};
  Position each;
  for (int dim : array.shape) {
    stored.ranges.push_back(Over(NewVariable(), dim));
    each.push_back(Variable(stored.ranges.back().variable));
  }
  stored.args = {Element(array.operands[0], each)};
  stored.args.insert(stored.args.end(), at.begin(), at.end());
  return Make(std::move(stored));
}

}  // namespace reprise
