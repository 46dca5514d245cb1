#include "server/compiler/passes/loops/cross_folds.h"

#include <algorithm>
#include <utility>

#include "server/compiler/ir/element/access.h"

namespace reprise {
namespace {

constexpr int kLongestInner = 4;
constexpr int kMostFolds = 16;
constexpr int kMostFetched = 512;
constexpr double kShortFold = 32;

// Memory bounds its speed.
bool IsLightSum(const CrossFolds::Bundle& bundle) {
  const Expr& fold = *bundle.folds[0];
  return bundle.folds.size() == 1 && bundle.ops == 0 && !bundle.condition &&
         fold.kind == Expr::kReduce && fold.reducer == Reducer::kSum && fold.ranges.size() == 1 &&
         fold.args[0]->size <= CrossFolds::kLightTerm;
}

class CrossFinder {
 public:
  CrossFinder(const Plan& plan, const FusedLoop& fused, int inner)
      : plan_(plan), fused_(fused), lane_(std::ssize(fused.domain) - (inner > 0 ? 2 : 1)) {
    found_.inner = inner;
  }

  std::optional<CrossFolds> Run() {
    for (const Op& op : fused_.ops) {
      if (!Collect(op.value, nullptr)) return std::nullopt;
    }
    const Range& lanes = fused_.domain[lane_];
    const bool fixed = found_.inner == 0 && lane_ > 0 && FixedLength(plan_, lanes);
    const bool strips =
        fetched_ <= kMostFetched && !fixed && Pays(plan_, LengthOf(plan_, lanes), 8);
    found_.lanes = strips ? CrossFolds::kStrip : fixed ? CrossFolds::kRow : CrossFolds::kStretch;
    const bool better = strips || across_ < along_ || (across_ == along_ && longest_ <= kShortFold);
    if ((found_.inner > 0 && !strips) || LengthOf(plan_, lanes) < 2) return std::nullopt;
    if (better) return std::move(found_);
    if (along_ > 0 || !Pays(plan_, LengthOf(plan_, lanes), 4) ||
        !std::ranges::all_of(found_.bundles, IsLightSum))
      return std::nullopt;
    found_.lanes = CrossFolds::kStreams;
    return std::move(found_);
  }

 private:
  // Whether all lanes have the same value of `expr`.
  bool IsUniform(const ExprPtr& expr) const {
    return !Uses(expr, lane_) && !Uses(expr, lane_ + 1) && OpsUsedBy(expr, fused_) == 0 &&
           !HasFolds(expr);
  }

  // False if some fold must stay with its element.
  bool Collect(const ExprPtr& expr, const ExprPtr& condition) {
    if (expr->reduces()) return Add(expr, condition);
    if (expr->kind != Expr::kSelect)
      return std::ranges::all_of(expr->args,
                                 [&](const ExprPtr& e) { return Collect(e, condition); });
    const ExprPtr& test = expr->args[0];
    const auto within = [&](const ExprPtr& holds) {
      return condition ? And(condition, holds) : holds;
    };
    return Collect(test, condition) && Collect(expr->args[1], within(test)) &&
           Collect(expr->args[2], within(Call(Function::kNot, Type::kBool, {test})));
  }

  bool Add(const ExprPtr& fold, const ExprPtr& condition) {
    for (const CrossFolds::Bundle& bundle : found_.bundles) {
      if (std::ranges::count(bundle.folds, fold) > 0) return !bundle.condition;
    }
    if (++folds_ > kMostFolds || CanFail(fold) || HasFolds(fold->args[0])) return false;
    for (const Range& range : fold->ranges) {
      if (!IsUniform(range.begin) || !IsUniform(range.end)) return false;
    }
    int ops = OpsUsedBy(fold, fused_);
    if (condition) {
      if (CanFail(condition) || (!IsUniform(condition) && !IsSafeIn(plan_, fused_.domain, fold)))
        return false;
      ops = std::max(ops, OpsUsedBy(condition, fused_));
    }
    if (found_.inner > 0 && (ops > 0 || condition)) return false;
    Measure(*fold);
    const auto joins = [&](const CrossFolds::Bundle& bundle) {
      const Expr& first = *bundle.folds[0];
      return bundle.ops == ops && !bundle.condition && !condition && first.kind == Expr::kReduce &&
             fold->kind == Expr::kReduce && first.ranges.size() == 1 && fold->ranges.size() == 1 &&
             AreAlike(plan_, first.ranges[0].begin, fold->ranges[0].begin) &&
             AreAlike(plan_, first.ranges[0].end, fold->ranges[0].end);
    };
    const auto other = std::ranges::find_if(found_.bundles, joins);
    CrossFolds::Bundle& bundle =
        other != found_.bundles.end() ? *other : found_.bundles.emplace_back();
    bundle.condition = condition;
    bundle.ops = ops;
    bundle.folds.push_back(fold);
    const Range& shared = bundle.folds[0]->ranges[0];
    for (int position = 0; position < std::max(found_.inner, 1); ++position) {
      std::map<int, ExprPtr> values = {{fold->ranges[0].variable, Variable(shared.variable)}};
      if (found_.inner > 0) values[lane_ + 1] = Integer(position);
      Expr copy = *fold;
      copy.ranges[0] = shared;
      copy.args[0] = Substitute(fold->args[0], values);
      bundle.copies.push_back(Make(std::move(copy)));
    }
    return true;
  }

  void Measure(const Expr& fold) {
    along_ += CountStrided(fold, fold.ranges.back().variable);
    across_ += CountStrided(fold, lane_);
    longest_ = std::max(longest_, TermsOf(plan_, fold));
    Visit(fold.args[0], [&](const ExprPtr& e) {
      if (e->kind == Expr::kLoad && Uses(e, lane_))
        fetched_ += IsSafeIn(plan_, fused_.domain, e) ? 1 : kMostFetched + 1;
    });
  }

  const Plan& plan_;
  const FusedLoop& fused_;
  const int lane_;  // the axis
  CrossFolds found_;
  int folds_ = 0;
  // The strided loads, as the folds count and as the lanes do.
  int along_ = 0;
  int across_ = 0;
  int64_t fetched_ = 0;
  double longest_ = 0;
};

}  // namespace

int OpsUsedBy(const ExprPtr& expr, const FusedLoop& fused) {
  int count = 0;
  Visit(expr, [&](const ExprPtr& e) {
    if (e->kind != Expr::kValue) return;
    const auto op = std::ranges::find(fused.ops, e->id, &Op::result);
    if (op != fused.ops.end()) count = std::max<int>(count, op - fused.ops.begin() + 1);
  });
  return count;
}

std::optional<CrossFolds> FindCrossFolds(Plan& plan, const FusedLoop& fused) {
  const std::optional<int> last = FixedLength(plan, fused.domain.back());
  std::optional<CrossFolds> found;
  if (last && *last <= kLongestInner && fused.domain.size() > 1)
    found = CrossFinder(plan, fused, *last).Run();
  if (!found) found = CrossFinder(plan, fused, 0).Run();
  if (found && (found->inner > 0 || found->lanes == CrossFolds::kRow))
    plan.Fix(DimOf(fused.domain.back()));
  return found;
}

}  // namespace reprise
