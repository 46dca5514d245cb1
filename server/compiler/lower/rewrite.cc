// The part of BlockBuilder that lowers expressions: it drops the index checks that cannot fail,
// and moves reductions out into ops of their own without making lazy operators eager.
#include <algorithm>
#include <ranges>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/lower/block_builder.h"

namespace reprise {

ExprPtr BlockBuilder::RewriteIn(Frame frame, const ExprPtr& expr) {
  frames_.push_back(std::move(frame));
  ExprPtr result = Rewrite(expr);
  for (const ExprPtr& key : frames_.back().rewritten) rewritten_.erase(key);
  frames_.pop_back();
  return result;
}

ExprPtr BlockBuilder::Rewrite(const ExprPtr& expr) {
  if (expr->size < kLeastSharedSize) return RewriteAfresh(expr);
  if (frames_.empty()) return RewriteIn({}, expr);
  if (const auto found = rewritten_.find(expr); found != rewritten_.end()) return found->second;
  ExprPtr result = RewriteAfresh(expr);
  frames_.back().rewritten.push_back(expr);
  return rewritten_[expr] = std::move(result);
}

ExprPtr BlockBuilder::RewriteAfresh(const ExprPtr& expr) {
  if (expr->kind == Expr::kHost || expr->kind == Expr::kLoad || expr->kind == Expr::kScalar)
    symbols_used_.insert(expr->id);
  switch (expr->kind) {
    case Expr::kScalar:
      return Current(expr->id);
    case Expr::kIndex:
      return RewriteIndex(expr);
    case Expr::kReduce:
    case Expr::kRowSum:
      return RewriteReduce(expr);
    case Expr::kStored:
      return RewriteStored(expr);
    case Expr::kIf: {
      const ExprPtr condition = Rewrite(expr->args[0]);
      const ExprPtr then = RewriteIn({}, expr->args[1]);
      return Make({.kind = Expr::kIf, .args = {condition, then, RewriteIn({}, expr->args[2])}});
    }
    case Expr::kFor: {
      Expr loop = *expr;
      loop.ranges[0].begin = Rewrite(loop.ranges[0].begin);
      loop.ranges[0].end = Rewrite(loop.ranges[0].end);
      loop.args[0] = RewriteIn({.ranges = loop.ranges}, loop.args[0]);
      return Make(std::move(loop));
    }
    case Expr::kSelect: {
      const ExprPtr condition = Rewrite(expr->args[0]);
      const ExprPtr then = RewriteIn({.condition = condition}, expr->args[1]);
      return Select(
          condition, then,
          RewriteIn({.condition = Call(Function::kNot, Type::kBool, {condition})}, expr->args[2]));
    }
    default:
      return MapChildren(expr, [this](const ExprPtr& child) { return Rewrite(child); });
  }
}

ExprPtr BlockBuilder::RewriteIndex(const ExprPtr& index) {
  ExprPtr checked = MapChildren(index, [this](const ExprPtr& child) { return Rewrite(child); });
  const ExprPtr& position = checked->args[0];
  return prover_.InRange(position, index->id, FactsIn(frames_.size())) ? position : checked;
}

const IndexProver::Facts& BlockBuilder::FactsIn(size_t depth) {
  static const IndexProver::Facts kNothing;
  if (depth == 0) return kNothing;
  Frame& frame = frames_[depth - 1];
  if (frame.facts) return *frame.facts;
  auto facts = std::make_shared<IndexProver::Facts>(FactsIn(depth - 1));
  Budget::Spend(20 * facts->non_negative.size());
  for (const Range& range : frame.ranges) prover_.Assume(range, *facts);
  if (frame.condition) prover_.Assume(frame.condition, *facts);
  return *(frame.facts = std::move(facts));
}

ExprPtr BlockBuilder::RewriteReduce(const ExprPtr& reduce) {
  Expr changed = *reduce;
  for (Range& range : changed.ranges)
    range = {range.variable, Rewrite(range.begin), Rewrite(range.end)};
  changed.args[0] = RewriteIn({.ranges = changed.ranges}, reduce->args[0]);
  ExprPtr lowered = Make(std::move(changed));
  bool hoist = lowered->free.empty();
  if (hoist && block_writes_) {
    // Whether an item gets past an `if`, and what it has stored, is known only inside the block.
    hoist = frames_.size() == 1 || !NeedsGuard(lowered, frames_.size());
    Visit(lowered, [&](const ExprPtr& e) {
      hoist &= e->kind != Expr::kLoad || !block_writes_->contains(e->id);
    });
  }
  if (hoist) return Hoist(lowered, frames_.size());
  return lowered->kind != Expr::kRowSum || block_writes_ ? lowered : RewriteRowSum(lowered);
}

ExprPtr BlockBuilder::RewriteStored(const ExprPtr& stored) {
  Shape shape;
  std::map<int, ExprPtr> axes;
  for (const Range& range : stored->ranges) {
    axes[range.variable] = Variable(shape.size());
    shape.push_back(DimOf(range));
  }
  const ExprPtr value = Substitute(RewriteIn({.ranges = stored->ranges}, stored->args[0]), axes);
  const int held = NewTemporary("operand of @", value->type, shape);
  Push({.kind = Op::kMap,
        .domain = Over(shape),
        .guard = GuardFor(value, frames_.size()),
        .value = value,
        .target = Load(held, value->type, Axes(shape.size()))},
       value->type);
  return Rewrite(Load(held, value->type, {stored->args.begin() + 1, stored->args.end()}));
}

ExprPtr BlockBuilder::Hoist(const ExprPtr& reduce, size_t depth) {
  Op op{.kind = Op::kReduce,
        .domain = reduce->ranges,
        .guard = GuardFor(reduce, depth),
        .reducer = reduce->reducer};
  std::map<int, ExprPtr> axes;
  for (Range& range : op.domain) {
    const int axis = axes.size();
    axes[std::exchange(range.variable, axis)] = Variable(axis);
  }
  op.value = Substitute(reduce->args[0], axes);
  return Push(std::move(op), reduce->type);
}

bool BlockBuilder::NeedsGuard(const ExprPtr& hoisted, size_t depth) const {
  bool needed = hoisted->effects;
  // Under an explicit test of an index, loads have no checks of their own.
  for (const Frame& frame : frames_ | std::views::take(depth)) {
    if (frame.condition)
      Visit(frame.condition, [&](const ExprPtr& e) { needed |= e->Calls(Function::kInRange); });
  }
  return needed;
}

ExprPtr BlockBuilder::GuardFor(const ExprPtr& hoisted, size_t depth) {
  if (!NeedsGuard(hoisted, depth)) return nullptr;
  ExprPtr reached = Reached(depth);
  return IsInteger(reached, 1) ? nullptr : reached;
}

ExprPtr BlockBuilder::Reached(size_t depth) {
  if (depth == 0) return Truth(true);
  if (frames_[depth - 1].reached) return frames_[depth - 1].reached;
  ExprPtr reached = Truth(true);
  for (size_t k = depth; k-- > 0;) {
    const Frame& frame = frames_[k];
    if (frame.condition) reached = And(frame.condition, reached);
    if (std::ranges::any_of(frame.ranges,
                            [&](const Range& r) { return Uses(reached, r.variable); })) {
      reached = Reduce(Reducer::kMax, frame.ranges, reached);
      if (reached->free.empty()) reached = Hoist(reached, k);
      continue;
    }
    for (const Range& range : frame.ranges)
      reached = And(Call(Function::kLess, Type::kBool, {range.begin, range.end}), reached);
  }
  return frames_[depth - 1].reached = Step(reached);
}

}  // namespace reprise
