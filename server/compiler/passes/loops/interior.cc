#include "server/compiler/passes/loops/interior.h"

#include <algorithm>
#include <map>
#include <utility>

#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/linear.h"
#include "server/compiler/passes/loops/cross_folds.h"
#include "server/compiler/passes/loops/thresholds.h"

namespace reprise {
namespace {

constexpr double kShortestRow = 16;
constexpr int64_t kLargestElement = 4000;
constexpr size_t kMostBounds = 64;
constexpr int kWalkedRows = 4;

class Simplifier {
 public:
  Simplifier(const Plan& plan, const FusedLoop& fused, std::vector<Interior::Bound>& bounds)
      : plan_(plan), fused_(fused), last_(std::ssize(fused.domain) - 1), bounds_(bounds) {}

  ExprPtr Inside(const ExprPtr& expr) {
    if (expr->kind == Expr::kSelect) {
      const ExprPtr condition = Inside(expr->args[0]);
      if (condition->kind == Expr::kConstant)
        return Inside(expr->args[condition->bits != 0 ? 1 : 2]);
      const ExprPtr then = Inside(expr->args[1]);
      return Select(condition, then, Inside(expr->args[2]));
    }
    ExprPtr e = MapChildren(expr, [this](const ExprPtr& child) { return Inside(child); });
    const std::vector<ExprPtr>& args = e->args;
    if (e->Calls(Function::kNot) && args[0]->kind == Expr::kConstant)
      return Truth(args[0]->bits == 0);
    if (bounds_.size() >= kMostBounds) return e;
    if (e->kind == Expr::kIndex)
      return Confine(args[0], Leaf(Expr::kDim, Type::kI64, e->id)) ? args[0] : e;
    if (e->kind != Expr::kCall || args.size() != 2 || args[0]->type != Type::kI64 ||
        args[1]->type != Type::kI64)
      return e;
    switch (e->function) {
      case Function::kPosition:
        return Confine(args[0], args[1]) ? args[0] : e;
      case Function::kInRange:
        return Confine(args[0], args[1]) ? Truth(true) : e;
      case Function::kModulo:
        return Wrapped(e);
      default:
        return Compared(e);
    }
  }

 private:
  // Whether it can be evaluated once for a row.
  bool IsOfRow(const ExprPtr& expr) const {
    return !Uses(expr, last_) && OpsUsedBy(expr, fused_) == 0 &&
           IsSafeIn(plan_, fused_.domain, expr);
  }

  // What is added to the axis, if `expr` is that and no more. Else null.
  ExprPtr OffsetFrom(int axis, const ExprPtr& expr) const {
    const std::optional<Linear> form =
        LinearOf(expr, [&](const ExprPtr& atom) -> std::optional<Linear> {
          if (IsVariable(atom, axis)) return Linear::Term(0);
          return !Uses(atom, axis) && IsOfRow(atom) ? std::optional(Linear::Term(1)) : std::nullopt;
        });
    const bool steps = form && form->factors.contains(0) && form->factors.at(0) == 1;
    return steps ? Substitute(expr, {{axis, Integer(0)}}) : nullptr;
  }

  void Assume(const ExprPtr& value, const ExprPtr& limit, bool below) {
    const bool along = Uses(value, last_);
    const Interior::Bound bound = {along ? OffsetFrom(last_, value) : value, limit, below, along};
    const auto is_same = [&](const Interior::Bound& other) {
      return other.below == below && other.along_row == along &&
             AreAlike(plan_, other.value, bound.value) && AreAlike(plan_, other.limit, limit);
    };
    if (std::ranges::none_of(bounds_, is_same)) bounds_.push_back(bound);
  }

  // Assumes that 0 <= position < size, if that can be told for a row.
  bool Confine(const ExprPtr& position, const ExprPtr& size) {
    if (!IsOfRow(size) || (!IsOfRow(position) && !OffsetFrom(last_, position))) return false;
    Assume(position, Integer(0), false);
    Assume(position, size, true);
    return true;
  }

  Edge EdgeOf(const ExprPtr& value, const ExprPtr& limit) const {
    if (value->free.empty() || !limit->free.empty() || !IsOfRow(limit)) return Edge::kNeither;
    const int axis = value->free.back();
    const ExprPtr offset = OffsetFrom(axis, value);
    // An offset that counts along another axis is no small shift.
    if (!offset || !offset->free.empty()) return Edge::kNeither;
    return EdgeAt(plan_, fused_.domain[axis], offset, limit);
  }

  // Of `position % size`, where the position may have had the size added.
  ExprPtr Wrapped(const ExprPtr& modulo) {
    const ExprPtr& size = modulo->args[1];
    for (const ExprPtr& position :
         {modulo->args[0], Call(Function::kSubtract, Type::kI64, modulo->args)}) {
      if (EdgeOf(position, Integer(0)) != Edge::kLow || EdgeOf(position, size) != Edge::kHigh)
        continue;
      // So that the subtraction has not wrapped around.
      if (position != modulo->args[0]) Assume(modulo->args[0], Integer(0), false);
      return Confine(position, size) ? position : modulo;
    }
    return modulo;
  }

  ExprPtr Compared(const ExprPtr& call) {
    using enum Function;
    const Function function = call->function;
    const bool extreme = function == kMinimum || function == kMaximum;
    if (!extreme && TraitsOf(function).family != Family::kComparison) return call;
    const bool turned = call->args[0]->free.empty();
    const ExprPtr& value = call->args[turned ? 1 : 0];
    const ExprPtr& limit = call->args[turned ? 0 : 1];
    const Edge edge = EdgeOf(value, limit);
    if (edge == Edge::kNeither) return call;
    const bool below = edge == Edge::kHigh;
    // The interior takes in the limit itself, if that makes no difference.
    const bool if_equal = function == kLessEqual || function == kGreaterEqual || function == kEqual;
    const bool less = function == kLess || function == kLessEqual;
    const bool holds = function == kNotEqual || (function != kEqual && (less != turned) == below);
    const bool with_limit = extreme || holds == if_equal;
    Assume(value, with_limit == below ? Call(kAdd, Type::kI64, {limit, Integer(1)}) : limit, below);
    return !extreme ? Truth(holds) : (function == kMinimum) == below ? value : limit;
  }

  const Plan& plan_;
  const FusedLoop& fused_;
  const int last_;
  std::vector<Interior::Bound>& bounds_;
};

// Whether the ops load an array in more than one row.
bool ReadsOtherRows(const Plan& plan, const std::vector<Op>& ops, int row) {
  std::map<int, ExprPtr> rows;
  bool found = false;
  for (const Op& op : ops) {
    Visit(op.value, [&](const ExprPtr& e) {
      if (e->kind != Expr::kLoad || e->args.size() < 2) return;
      const ExprPtr& index = e->args[e->args.size() - 2];
      if (Uses(index, row))
        found |= !AreAlike(plan, rows.emplace(e->id, index).first->second, index);
    });
  }
  return found;
}

}  // namespace

std::optional<Interior> FindInterior(const Plan& plan, const FusedLoop& fused) {
  const auto is_large = [](const Op& op) { return op.value->size > kLargestElement; };
  if (!Pays(plan, LengthOf(plan, fused.domain.back()), kShortestRow) ||
      std::ranges::any_of(fused.ops, is_large))
    return std::nullopt;
  Interior interior = {{}, fused.ops};
  Simplifier simplifier(plan, fused, interior.bounds);
  for (Op& op : interior.ops) {
    op.value = simplifier.Inside(op.value);
    if (op.target) op.target = simplifier.Inside(op.target);
  }
  const Scale& scale = plan.variant.scale;
  if (scale.gpu && !plan.variant.resident && fused.domain.size() > 1 &&
      Pays(plan, ElementsOf(plan, fused.domain), 1.0 * kWalkedRows * scale.threads) &&
      ReadsOtherRows(plan, interior.ops, std::ssize(fused.domain) - 2))
    interior.rows = kWalkedRows;
  if (interior.bounds.empty() && interior.rows == 1) return std::nullopt;
  return interior;
}

}  // namespace reprise
