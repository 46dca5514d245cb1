#include "server/compiler/plan/fuse.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "server/compiler/plan/access.h"
#include "server/compiler/plan/scalars.h"

namespace reprise {
namespace {

void DropUnused(Segment& segment) {
  std::set<int> used;
  const auto use = [&](const ExprPtr& e) {
    if (e->kind == Expr::kValue) used.insert(e->id);
  };
  VisitOperands(segment.exit, use);
  std::vector<Op> kept;
  for (Op& op : segment.ops | std::views::reverse) {
    bool needed = (op.kind != Op::kStep && op.kind != Op::kReduce) || used.contains(op.result);
    VisitOperands(op, [&](const ExprPtr& e) { needed |= e->site != kNone; });
    if (!needed) continue;
    VisitOperands(op, use);
    kept.push_back(std::move(op));
  }
  segment.ops.assign(kept.rbegin(), kept.rend());
}

// The latest stage with a read, or with a write, of one array.
class Latest {
 public:
  // The first stage in which an access with this OwnKey can follow them.
  int Allows(const std::string& key) const { return stage_ + (key.empty() || key != key_); }

  void Add(int stage, const std::string& key) {
    if (stage == stage_ && key != key_) key_.clear();
    if (stage > stage_) key_ = key;
    stage_ = std::max(stage_, stage);
  }

 private:
  int stage_ = -1;
  std::string key_;  // empty unless all its accesses in that stage agree
};

// The earliest stage of each op, counted from the segment's first, and then that of the exit.
std::vector<int> Schedule(const Plan& plan, int index, bool fuse) {
  const Segment& segment = plan.segments[index];
  std::map<int, int> ready;  // by value
  std::map<int, Latest> reads;
  std::map<int, Latest> writes;
  std::vector<int> group_starts(segment.after.size());
  std::vector<int> group_ends(segment.after.size());
  size_t groups_begun = 0;
  int last_sweep = -1;
  std::vector<int> stages;
  const auto follow = [&](int& stage, const Op& op, const ExprPtr& e) {
    if (e->kind == Expr::kValue) stage = std::max(stage, ready[e->id]);
    if (e->kind == Expr::kLoad) stage = std::max(stage, writes[e->id].Allows(OwnKey(plan, op, *e)));
  };
  for (const Op& op : segment.ops) {
    for (; std::cmp_less_equal(groups_begun, op.group); ++groups_begun) {
      int& start = group_starts[groups_begun];
      for (int group : segment.after[groups_begun]) start = std::max(start, group_ends[group]);
      group_ends[groups_begun] = start;
    }
    const bool sweeps = op.kind != Op::kStep;
    int stage = sweeps ? std::max(group_starts[op.group], fuse ? 0 : last_sweep + 1) : 0;
    VisitOperands(op, [&](const ExprPtr& e) { follow(stage, op, e); });
    if (op.totals != kNone) stage = std::max(stage, ready[op.totals]);
    VisitTargets(op, [&](const Expr& target) {
      const std::string key = OwnKey(plan, op, target);
      stage = std::max({stage, reads[target.id].Allows(key), writes[target.id].Allows(key)});
    });
    VisitTargets(
        op, [&](const Expr& target) { writes[target.id].Add(stage, OwnKey(plan, op, target)); });
    VisitOperands(op, [&](const ExprPtr& e) {
      if (e->kind == Expr::kLoad) reads[e->id].Add(stage, OwnKey(plan, op, *e));
    });
    ready[op.result] = stage + (op.kind == Op::kReduce || op.kind == Op::kTotals);
    if (sweeps) group_ends[op.group] = std::max(group_ends[op.group], stage + 1);
    if (sweeps) last_sweep = std::max(last_sweep, stage);
    stages.push_back(stage);
  }
  // The exit moves the program counter, which all threads of the first stage read.
  int exit = last_sweep >= 0 ? 1 : 0;
  // A client's kernel has no bounds checks, so the exit before one waits to see every failure.
  const External* next =
      index + 1 < std::ssize(plan.segments) ? plan.segments[index + 1].external : nullptr;
  if (next != nullptr && std::holds_alternative<Kernel>(next->what)) exit = last_sweep + 1;
  for (int stage : stages) exit = std::max(exit, stage);
  VisitOperands(segment.exit, [&](const ExprPtr& e) { follow(exit, Op(), e); });
  stages.push_back(exit);
  return stages;
}

// Replaces loads of what the sweep has stored by the stored value. Stores wait until the end of the
// element, so every other load sees the contents from before the sweep.
void Forward(const Plan& plan, Sweep& sweep) {
  std::map<std::pair<int, std::string>, Op*> stored;
  for (Op& op : sweep.ops) {
    const std::function<ExprPtr(const ExprPtr&)> forward = [&](const ExprPtr& e) {
      const auto found =
          e->kind == Expr::kLoad ? stored.find({e->id, OwnKey(plan, op, *e)}) : stored.end();
      return found == stored.end() ? MapChildren(e, forward)
                                   : Leaf(Expr::kValue, e->type, found->second->result);
    };
    op.value = forward(op.value);
    if (!op.target) continue;
    Op*& previous = stored[{op.target->id, OwnKey(plan, op, *op.target)}];
    if (previous != nullptr && !previous->target->effects) previous->target = nullptr;
    previous = &op;
  }
}

void FindFolds(const ExprPtr& expr, Sweep& sweep) {
  if (expr->kind != Expr::kReduce) {
    for (const ExprPtr& arg : expr->args) FindFolds(arg, sweep);
    return;
  }
  sweep.folds.push_back(expr);
}

// The offsets of a sparse matrix whose row i is summed by element i of the sweep.
int FindRows(const Plan& plan, const Sweep& sweep) {
  if (sweep.domain.size() != 1 || DimOf(sweep.domain[0]) == kNone) return kNone;
  for (const ExprPtr& fold : sweep.folds) {
    if (fold->id == kNone) continue;
    const Symbol& offsets = plan.symbols[fold->id];
    const int rows = plan.symbols[offsets.matrix].shape[offsets.part == Part::kOffsets ? 0 : 1];
    const ExprPtr& row = fold->ranges[0].begin->args[0];
    const std::vector<Dim>& dims = plan.program->dims;
    if (row->kind == Expr::kVariable && row->id == 0 &&
        dims[rows].group == dims[DimOf(sweep.domain[0])].group)
      return fold->id;
  }
  return kNone;
}

}  // namespace

void Fuse(Plan& plan, int index, bool fuse) {
  Segment& segment = plan.segments[index];
  DropUnused(segment);
  const std::vector<int> stages = Schedule(plan, index, fuse);
  segment.first_stage = plan.stages.size();
  segment.last_stage = segment.first_stage + stages.back();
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
  segment.ops.clear();
  for (Stage& stage : plan.stages | std::views::drop(segment.first_stage)) {
    for (Sweep& sweep : stage.sweeps) {
      if (sweep.ops[0].kind >= Op::kBlock) continue;
      Forward(plan, sweep);
      for (const Op& op : sweep.ops) FindFolds(op.value, sweep);
      sweep.rows = FindRows(plan, sweep);
    }
  }
}

}  // namespace reprise
