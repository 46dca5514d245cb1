#include "server/compiler/passes/stages/fused_loops.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/ir/linear.h"

namespace reprise {
namespace {

// Replaces loads of what the fused loop has stored by the stored value. Stores wait until the end
// of the element, so every other load sees the contents from before the fused loop.
void Forward(const Plan& plan, FusedLoop& fused) {
  std::map<std::pair<int, std::string>, Op*> stored;
  for (Op& op : fused.ops) {
    op.value = MapShared(op.value, [&](const ExprPtr& e, const Change& forward) {
      const auto found =
          e->kind == Expr::kLoad ? stored.find({e->id, OwnKey(plan, op, *e)}) : stored.end();
      return found == stored.end() ? MapChildren(e, forward)
                                   : Leaf(Expr::kValue, e->type, found->second->result);
    });
    if (!op.target) continue;
    Op*& previous = stored[{op.target->id, OwnKey(plan, op, *op.target)}];
    if (previous != nullptr && !previous->target->effects) previous->target = nullptr;
    previous = &op;
  }
}

// Whether `sum` is over the row that the element of the fused loop names.
bool IsOwnRow(const Plan& plan, const FusedLoop& fused, const Expr& sum) {
  return sum.kind == Expr::kRowSum && fused.domain.size() == 1 && DimOf(fused.domain[0]) != kNone &&
         IsVariable(RowOf(sum), 0) &&
         plan.program->SameDim(RowsDim(plan, sum.id), DimOf(fused.domain[0]));
}

// Whether `expr` uses the element that an op of the fused loop has computed.
bool UsesResults(const ExprPtr& expr, const FusedLoop& fused) {
  bool found = false;
  Visit(expr, [&](const ExprPtr& e) {
    if (e->kind != Expr::kValue) return;
    Budget::Spend(fused.ops.size());
    found |= std::ranges::count(fused.ops, e->id, &Op::result) > 0;
  });
  return found;
}

void FindFolds(const Plan& plan, const ExprPtr& expr, bool always, FusedLoop& fused) {
  Budget::Spend(1);
  if (!expr->reduces()) {
    for (const ExprPtr& arg : expr->args)
      FindFolds(plan, arg, always && expr->kind != Expr::kSelect, fused);
  } else if (!IsGroupedSum(plan, *expr)) {
    fused.folds.push_back(expr);
    if (fused.rows == kNone && IsOwnRow(plan, fused, *expr)) fused.rows = expr->id;
  } else if (always && IsOwnRow(plan, fused, *expr) && !UsesResults(expr, fused)) {
    fused.grouped_sums.push_back(expr);
  }
}

bool IsBounded(const FusedLoop& fused) {
  bool bounded = fused.domain.empty() || fused.rows != kNone || !fused.grouped_sums.empty();
  // An access that reaches another element for each of the loop's, and needs no check.
  const auto look = [&](const ExprPtr& e, bool always) {
    if (e->kind != Expr::kLoad || e->free.size() != fused.domain.size()) return;
    bounded |= std::ranges::all_of(e->args, [&](const ExprPtr& index) {
      const int axis = SteppingVariable(index);
      return index->free.empty() || (axis != kNone && axis < std::ssize(fused.domain) &&
                                     (always || index->kind == Expr::kVariable));
    });
  };
  // A load under a condition may be skipped wherever it would be out of range.
  const Change look_always = [&](const ExprPtr& e) {
    look(e, true);
    if (e->kind != Expr::kSelect && !e->reduces()) MapChildren(e, look_always);
    return e;
  };
  for (const Op& op : fused.ops) {
    Visit(op.value, [&](const ExprPtr& e) { look(e, false); });
    if (op.kind != Op::kBlock) look_always(op.value);
    if (op.target) look(op.target, true);
  }
  return bounded && std::ranges::all_of(fused.domain,
                                        [](const Range& range) { return BoundOf(range) != kNone; });
}

// As many elements as make 16 bytes of the widest array, if the fused loop does little but move
// them.
int ChoosePack(const Plan& plan, const FusedLoop& fused) {
  constexpr int64_t kLargestBody = 160;
  if (plan.variant.resident || !fused.bounded || fused.domain.empty() || fused.ops[0].alone())
    return 1;
  int64_t size = 0;
  int widest = 0;
  const auto look = [&](const ExprPtr& e) {
    size += e->reduces() ? kLargestBody : 1;
    if (IsWhole(plan, fused.domain, *e)) widest = std::max(widest, SizeOf(e->type));
  };
  for (const Op& op : fused.ops) {
    Visit(op.value, look);
    if (op.target) look(op.target);
  }
  return widest == 0 || size > kLargestBody ? 1 : widest == 8 ? 2 : 4;
}

void DropDeadStores(Plan& plan, int index, const Liveness& liveness) {
  const BasicBlock& basic_block = plan.basic_blocks[index];
  LiveWalk walk;
  walk.Read(basic_block.exit);
  for (int stage = basic_block.last_stage; stage >= basic_block.first_stage; --stage) {
    // Every load of a stage sees what was there before it.
    for (FusedLoop& fused : plan.stages[stage].fused_loops) {
      for (Op& op : fused.ops | std::views::reverse) {
        if (walk.IsDead(op, index, liveness)) op.target = nullptr;
        walk.Write(plan, op);
      }
    }
    for (const FusedLoop& fused : plan.stages[stage].fused_loops) {
      for (const Op& op : fused.ops) walk.Read(op);
    }
    for (const Op& op : plan.stages[stage].scalars.steps) walk.Read(op);
  }
}

}  // namespace

void FinishFusedLoops(Plan& plan, int index, const Liveness& liveness) {
  const BasicBlock& basic_block = plan.basic_blocks[index];
  const auto each_fused_loop = [&](const auto& visit) {
    for (int stage = basic_block.first_stage; stage <= basic_block.last_stage; ++stage)
      std::ranges::for_each(plan.stages[stage].fused_loops, visit);
  };
  each_fused_loop([&](FusedLoop& fused) {
    if (fused.ops[0].kind == Op::kBlock || fused.ops[0].primitive()) return;
    Forward(plan, fused);
    for (const Op& op : fused.ops) FindFolds(plan, op.value, true, fused);
  });
  DropDeadStores(plan, index, liveness);
  each_fused_loop([&](FusedLoop& fused) {
    fused.bounded = IsBounded(fused);
    fused.pack = ChoosePack(plan, fused);
  });
}

}  // namespace reprise
