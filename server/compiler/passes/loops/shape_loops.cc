#include "server/compiler/passes/loops/shape_loops.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "kernels/common/control.h"
#include "server/compiler/passes/loops/cross_folds.h"
#include "server/compiler/passes/loops/interior.h"

namespace reprise {
namespace {

constexpr double kLeastShapedTerms = 1024;
// A CPU gathers the neighbours of a stencil whose edges are not apart, at ten times the cost.
constexpr double kLeastRepeatedCells = 64;

bool IsInVectorLibrary(Function function) {
  using enum Function;
  static constexpr Function kFunctions[] = {kExp, kExpm1, kLog,  kLog1p, kSin, kCos,
                                            kTan, kAsin,  kAcos, kAtan,  kTanh};
  return std::ranges::count(kFunctions, function) > 0;
}

void FindProducts(const Plan& plan, const FusedLoop& fused, const ExprPtr& expr, const Reach& reach,
                  Products& found) {
  if (!expr->reduces()) {
    for (size_t k = 0; k < expr->args.size(); ++k) {
      const bool branch = expr->kind == Expr::kSelect && k > 0;
      FindProducts(
          plan, fused, expr->args[k],
          branch ? reach.Within(plan, *expr, k == 1, OpsUsedBy(expr->args[0], fused) > 0) : reach,
          found);
    }
    return;
  }
  if (std::ranges::count(found.products, expr, &Products::Product::fold) > 0) return;
  // One that comes up twice may be needed under either condition.
  int uses = 0;
  for (const Op& op : fused.ops)
    Visit(op.value, [&](const ExprPtr& e) { uses += e == expr ? 1 : 0; });
  const std::optional<Factors> factors = FactorsOf(plan, fused.domain, *expr);
  if (factors && std::ssize(found.products) < kernels::kMostProducts &&
      OpsUsedBy(expr, fused) == 0 && reach.AllowsAhead(plan, fused.domain, expr))
    found.products.push_back(
        {expr, *factors, uses > 1 ? expr->ranges[0].end : reach.EndOf(expr->ranges[0])});
}

// The arrays that a block's items only add to, if they are small beside the number of items.
PrivateSums FindPrivateSums(const Plan& plan, const FusedLoop& fused) {
  std::map<int, int> additions;
  std::map<int, int> accesses;
  std::set<int> colliding;
  Visit(fused.ops[0].value, [&](const ExprPtr& e) {
    if (e->kind == Expr::kLoad) ++accesses[e->id];
    if (e->kind != Expr::kAccumulate || e->function == Function::kMaximum || e->site != kNone)
      return;
    const Expr& target = *e->args[0];
    ++additions[target.id];
    const auto is_own = [](const ExprPtr& index) { return IsVariable(WithoutCheck(index), 0); };
    if (std::ranges::none_of(target.args, is_own)) colliding.insert(target.id);
  });
  const Scale& scale = plan.variant.scale;
  const double room = scale.gpu ? kernels::kSharedWorkspaceWords : kernels::kWorkspaceWords;
  PrivateSums sums;
  double used = 0;
  for (const int array : colliding) {
    double most = 1;
    for (const int dim : plan.symbols[array].shape)
      most *= std::max<int64_t>(scale.lengths[dim], 1) *
              (scale.lengths[dim] > kLongestFixed ? 2.0 : 1.0);
    if (additions[array] != accesses[array] || used + most > room ||
        !Pays(plan, ElementsOf(plan, fused.domain), std::max(kLeastShapedTerms, most)))
      continue;
    sums.arrays[array] = used;
    used += most;
  }
  return sums;
}

// Whether tiles, which poll, can number the elements although no array holds them.
bool IsCountable(const Plan& plan, const std::vector<Range>& domain) {
  constexpr double kMostElements = 1e15;
  return std::ranges::all_of(domain, [](const Range& range) { return DimOf(range) != kNone; }) &&
         ElementsOf(plan, domain) < kMostElements;
}

LoopShape ShapeOf(Plan& plan, const FusedLoop& fused) {
  const bool gpu = plan.variant.scale.gpu;
  // The barriers of a region count on each element's staying with its thread.
  const bool pinned = gpu && plan.variant.resident;
  if (fused.ops[0].kind == Op::kBlock) {
    PrivateSums sums = FindPrivateSums(plan, fused);
    return pinned || sums.arrays.empty() ? LoopShape() : std::move(sums);
  }
  if (fused.ops[0].alone() || fused.domain.empty() || !fused.grouped_sums.empty()) return {};
  if (!fused.bounded && !IsCountable(plan, fused.domain)) return {};
  const auto has_folds = [](const Op& op) { return HasFolds(op.value); };
  if (std::ranges::any_of(fused.ops, has_folds)) {
    Products found;
    for (const Op& op : fused.ops) FindProducts(plan, fused, op.value, {}, found);
    if (!pinned && !found.products.empty()) return found;
    std::optional<CrossFolds> across =
        gpu || !fused.bounded ? std::nullopt : FindCrossFolds(plan, fused);
    return across ? *std::move(across) : LoopShape();
  }
  if (!fused.bounded) return {};
  if (!pinned || fused.domain.size() > 1) {
    if (std::optional<Interior> interior = FindInterior(plan, fused)) return *std::move(interior);
  }
  if (gpu || fused.domain.size() < 2 || !FixedLength(plan, fused.domain.back())) return {};
  plan.Fix(DimOf(fused.domain.back()));
  return ShortRows();
}

void SetEdgesApart(const Plan& plan, FusedLoop& fused) {
  const auto is_plain = [](const Op& op) {
    return op.kind != Op::kBlock && !op.alone() && !HasFolds(op.value);
  };
  if (!fused.bounded || !fused.grouped_sums.empty() || !std::ranges::all_of(fused.ops, is_plain))
    return;
  if (std::optional<Interior> interior = FindInterior(plan, fused)) {
    fused.shape = *std::move(interior);
    fused.pack = 1;
  }
}

}  // namespace

void ShapeLoops(Plan& plan) {
  for (Stage& stage : plan.stages) {
    for (FusedLoop& fused : stage.fused_loops) {
      double terms = 1;
      std::set<Function> called;
      for (const Op& op : fused.ops) {
        Visit(op.value, [&](const ExprPtr& e) {
          if (e->reduces()) terms = std::max(terms, TermsOf(plan, *e));
          if (e->kind == Expr::kCall && IsInVectorLibrary(e->function) &&
              (!e->free.empty() || OpsUsedBy(e, fused) > 0))
            called.insert(e->function);
        });
      }
      const double elements = ElementsOf(plan, fused.domain);
      if (!Pays(plan, terms * elements, kLeastShapedTerms)) {
        if (!plan.variant.scale.gpu && plan.basic_blocks[stage.basic_block].depth > 0 &&
            elements >= kLeastRepeatedCells)
          SetEdgesApart(plan, fused);
        continue;
      }
      fused.shape = ShapeOf(plan, fused);
      if (!std::holds_alternative<std::monostate>(fused.shape)) fused.pack = 1;
      if (!plan.variant.scale.gpu && !fused.ops[0].alone()) plan.vectorised.merge(called);
    }
  }
}

}  // namespace reprise
