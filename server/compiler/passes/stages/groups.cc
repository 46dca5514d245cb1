#include "server/compiler/passes/stages/groups.h"

#include <algorithm>
#include <bitset>
#include <functional>

#include "server/compiler/ir/plan/stage_access.h"

namespace reprise {
namespace {

// Whether it can fail, or take so long that it must be possible to cut it short.
bool MayEndEarly(const Plan& plan, const BasicBlock& basic_block) {
  constexpr int64_t kMostOperations = 128;  // for an element
  bool early = false;
  const auto look = [&](const ExprPtr& e) { early |= e->site != kNone || e->reduces(); };
  VisitOperands(basic_block.exit, look);
  for (const Op& op : basic_block.exit_scalars.steps) VisitOperands(op, look);
  for (int stage = basic_block.first_stage; stage <= basic_block.last_stage; ++stage) {
    for (const Op& op : plan.stages[stage].scalars.steps) VisitOperands(op, look);
    for (const FusedLoop& fused : plan.stages[stage].fused_loops) {
      early |= !fused.bounded || fused.ops[0].kind == Op::kBlock || WorkOf(fused) > kMostOperations;
      for (const Op& op : fused.ops) VisitOperands(op, look);
    }
  }
  return early;
}

// The basic blocks [first, last] hold no loop, and are only ever entered at the first. An unchecked
// call must not follow a failure, after which any other does no harm.
void DropGuards(Plan& plan, int first, int last) {
  int furthest = first;  // that an earlier basic block jumps to
  int running_on = first;
  bool sure = true;
  for (int index = first; index <= last; ++index) {
    BasicBlock& basic_block = plan.basic_blocks[index];
    if (furthest <= index && (sure || !basic_block.HasUncheckedCall())) {
      basic_block.guarded = false;
      while (basic_block.HasUncheckedCall() && running_on < index)
        plan.basic_blocks[running_on++].runs_on = true;
    }
    furthest = std::max({furthest, basic_block.exit.next, basic_block.exit.otherwise});
    sure = sure && !MayEndEarly(plan, basic_block);
  }
}

}  // namespace

// By Dilworth's theorem, that is the fewest chains that cover the group: its size, less the largest
// matching of members with ancestors.
int WidthOf(const std::vector<Member>& group) {
  using Members = std::bitset<kMostInGroup>;
  const int size = group.size();
  std::vector<Members> ancestors(size);
  std::vector<int> follower(size, kNone);
  Members tried;
  const std::function<bool(int)> match = [&](int later) {
    for (int k = later; k-- > 0;) {
      if (!ancestors[later][k] || tried[k]) continue;
      tried.set(k);
      if (follower[k] != kNone && !match(follower[k])) continue;
      follower[k] = later;
      return true;
    }
    return false;
  };
  int width = 0;
  for (int index = 0; index < size; ++index) {
    for (int k : group[index].after) ancestors[index] |= Members(ancestors[k]).set(k);
    tried.reset();
    width += match(index) ? 0 : 1;
  }
  return width;
}

void DropNeedlessGuards(Plan& plan) {
  // A loop may end a time slice, and the next launch skips to there.
  if (plan.loops.empty()) DropGuards(plan, 0, plan.basic_blocks.size() - 1);
  for (size_t k = 0; k < plan.loops.size(); ++k) {
    const PlannedLoop& loop = plan.loops[k];
    if (k + 1 == plan.loops.size() || plan.loops[k + 1].first > loop.last)
      DropGuards(plan, loop.first, loop.last);
  }
}

}  // namespace reprise
