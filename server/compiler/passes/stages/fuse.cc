#include "server/compiler/passes/stages/fuse.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/plan/access.h"
#include "server/compiler/ir/plan/products.h"
#include "server/compiler/passes/stages/scalars.h"
#include "server/compiler/passes/stages/schedule.h"

namespace reprise {
namespace {

// Replaces loads of what the sweep has stored by the stored value. Stores wait until the end of the
// element, so every other load sees the contents from before the sweep.
void Forward(const Plan& plan, Sweep& sweep) {
  std::map<std::pair<int, std::string>, Op*> stored;
  for (Op& op : sweep.ops) {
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

// Whether `sum` is over the row that the element of the sweep names.
bool IsOwnRow(const Plan& plan, const Sweep& sweep, const Expr& sum) {
  const std::vector<Dim>& dims = plan.program->dims;
  return sum.id != kNone && sweep.domain.size() == 1 && DimOf(sweep.domain[0]) != kNone &&
         IsVariable(RowOf(sum), 0) &&
         dims[RowsDim(plan, sum.id)].group == dims[DimOf(sweep.domain[0])].group;
}

// Whether `expr` uses the element that an op of the sweep has computed.
bool UsesResults(const ExprPtr& expr, const Sweep& sweep) {
  bool found = false;
  Visit(expr, [&](const ExprPtr& e) {
    if (e->kind != Expr::kValue) return;
    Budget::Spend(sweep.ops.size());
    found |= std::ranges::count(sweep.ops, e->id, &Op::result) > 0;
  });
  return found;
}

void FindFolds(const Plan& plan, const ExprPtr& expr, bool always, Sweep& sweep) {
  Budget::Spend(1);
  if (expr->kind != Expr::kReduce) {
    for (const ExprPtr& arg : expr->args)
      FindFolds(plan, arg, always && expr->kind != Expr::kSelect, sweep);
  } else if (!IsSlicedSum(plan, *expr)) {
    sweep.folds.push_back(expr);
    if (sweep.rows == kNone && IsOwnRow(plan, sweep, *expr)) sweep.rows = expr->id;
  } else if (always && IsOwnRow(plan, sweep, *expr) && !UsesResults(expr, sweep)) {
    sweep.slices.push_back(expr);
  }
}

bool IsBounded(const Sweep& sweep) {
  const auto is_axis = [&](const ExprPtr& index) {
    return index->kind == Expr::kVariable && index->id < std::ssize(sweep.domain);
  };
  bool bounded = sweep.domain.empty() || sweep.rows != kNone || !sweep.slices.empty();
  const auto look = [&](const ExprPtr& e) {
    bounded |= e->kind == Expr::kLoad && e->free.size() == sweep.domain.size() &&
               std::ranges::all_of(e->args, [&](const ExprPtr& index) {
                 return is_axis(index) || index->free.empty();
               });
  };
  for (const Op& op : sweep.ops) {
    Visit(op.value, look);
    if (op.target) look(op.target);
  }
  return bounded && std::ranges::all_of(sweep.domain,
                                        [](const Range& range) { return DimOf(range) != kNone; });
}

// As many elements as make 16 bytes of the widest array, if the sweep does little but move them.
int ChoosePack(const Plan& plan, const Sweep& sweep) {
  constexpr int64_t kLargestBody = 160;
  if (plan.variant.resident || !sweep.bounded || sweep.domain.empty() || sweep.ops[0].alone())
    return 1;
  int64_t size = 0;
  int widest = 0;
  const auto look = [&](const ExprPtr& e) {
    size += e->kind == Expr::kReduce ? kLargestBody : 1;
    if (IsWhole(plan, sweep.domain, *e)) widest = std::max(widest, SizeOf(e->type));
  };
  for (const Op& op : sweep.ops) {
    Visit(op.value, look);
    if (op.target) look(op.target);
  }
  return widest == 0 || size > kLargestBody ? 1 : widest == 8 ? 2 : 4;
}

}  // namespace

void Fuse(Plan& plan, int index, const Liveness& liveness) {
  Segment& segment = plan.segments[index];
  const Schedule schedule =
      LeanestSchedule(plan, index, [&](int array) { return liveness.After(index, array); });
  const std::vector<int>& stages = schedule.stages;
  segment.first_stage = plan.stages.size();
  segment.last_stage = segment.first_stage + schedule.exit;
  plan.stages.resize(segment.last_stage + 1,
                     {.segment = index, .scalars = {}, .spills = {}, .sweeps = {}});
  PlaceScalars(plan, segment, stages);

  std::map<std::pair<int, std::string>, size_t> positions;
  for (size_t k = 0; k < segment.ops.size(); ++k) {
    Op& op = segment.ops[k];
    if (op.kind == Op::kStep) continue;
    const int stage = segment.first_stage + stages[k];
    std::vector<Sweep>& sweeps = plan.stages[stage].sweeps;
    const auto [position, added] =
        positions.emplace(std::pair(stage, DomainKey(plan, op)), sweeps.size());
    if (added) sweeps.push_back({op.domain, op.guard, {}, {}});
    plan.values[op.result].stage = stage;
    sweeps[position->second].ops.push_back(std::move(op));
  }
  segment.ops = std::vector<Op>();
  const auto each_sweep = [&](const auto& visit) {
    for (Stage& stage : plan.stages | std::views::drop(segment.first_stage))
      std::ranges::for_each(stage.sweeps, visit);
  };
  each_sweep([&](Sweep& sweep) {
    if (sweep.ops[0].kind >= Op::kBlock) return;
    Forward(plan, sweep);
    for (const Op& op : sweep.ops) FindFolds(plan, op.value, true, sweep);
  });
  DropDeadStores(plan, index, liveness);
  each_sweep([&](Sweep& sweep) {
    sweep.bounded = IsBounded(sweep);
    sweep.pack = ChoosePack(plan, sweep);
  });
}

}  // namespace reprise
