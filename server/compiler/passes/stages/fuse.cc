#include "server/compiler/passes/stages/fuse.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/passes/stages/scalars.h"
#include "server/compiler/passes/element/schedule.h"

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
  const std::vector<Dim>& dims = plan.program->dims;
  return sum.id != kNone && fused.domain.size() == 1 && DimOf(fused.domain[0]) != kNone &&
         IsVariable(RowOf(sum), 0) &&
         dims[RowsDim(plan, sum.id)].group == dims[DimOf(fused.domain[0])].group;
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
  if (expr->kind != Expr::kReduce) {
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
  const auto is_axis = [&](const ExprPtr& index) {
    return index->kind == Expr::kVariable && index->id < std::ssize(fused.domain);
  };
  bool bounded = fused.domain.empty() || fused.rows != kNone || !fused.grouped_sums.empty();
  const auto look = [&](const ExprPtr& e) {
    bounded |= e->kind == Expr::kLoad && e->free.size() == fused.domain.size() &&
               std::ranges::all_of(e->args, [&](const ExprPtr& index) {
                 return is_axis(index) || index->free.empty();
               });
  };
  for (const Op& op : fused.ops) {
    Visit(op.value, look);
    if (op.target) look(op.target);
  }
  return bounded && std::ranges::all_of(fused.domain,
                                        [](const Range& range) { return DimOf(range) != kNone; });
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
    size += e->kind == Expr::kReduce ? kLargestBody : 1;
    if (IsWhole(plan, fused.domain, *e)) widest = std::max(widest, SizeOf(e->type));
  };
  for (const Op& op : fused.ops) {
    Visit(op.value, look);
    if (op.target) look(op.target);
  }
  return widest == 0 || size > kLargestBody ? 1 : widest == 8 ? 2 : 4;
}

}  // namespace

void Fuse(Plan& plan, int index, const Liveness& liveness) {
  BasicBlock& basic_block = plan.basic_blocks[index];
  const Schedule schedule =
      LeanestSchedule(plan, index, [&](int array) { return liveness.After(index, array); });
  const std::vector<int>& stages = schedule.stages;
  basic_block.first_stage = plan.stages.size();
  basic_block.last_stage = basic_block.first_stage + schedule.exit;
  plan.stages.resize(basic_block.last_stage + 1,
                     {.basic_block = index, .scalars = {}, .spills = {}, .fused_loops = {}});
  PlaceScalars(plan, basic_block, stages);

  std::map<std::pair<int, std::string>, size_t> positions;
  for (size_t k = 0; k < basic_block.ops.size(); ++k) {
    Op& op = basic_block.ops[k];
    if (op.kind == Op::kStep) continue;
    const int stage = basic_block.first_stage + stages[k];
    std::vector<FusedLoop>& fused_loops = plan.stages[stage].fused_loops;
    const auto [position, added] =
        positions.emplace(std::pair(stage, DomainKey(plan, op)), fused_loops.size());
    if (added) fused_loops.push_back({op.domain, op.guard, {}, {}});
    plan.values[op.result].stage = stage;
    fused_loops[position->second].ops.push_back(std::move(op));
  }
  basic_block.ops = std::vector<Op>();
  const auto each_fused_loop = [&](const auto& visit) {
    for (Stage& stage : plan.stages | std::views::drop(basic_block.first_stage))
      std::ranges::for_each(stage.fused_loops, visit);
  };
  each_fused_loop([&](FusedLoop& fused) {
    if (fused.ops[0].kind >= Op::kBlock) return;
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
