#include "server/compiler/passes/stages/groups.h"

#include <algorithm>
#include <functional>

#include "server/compiler/ir/element/access.h"

namespace reprise {
namespace {

bool HasUncheckedCall(const BasicBlock& basic_block) {
  return std::ranges::any_of(basic_block.group,
                             [](const Member& member) { return member.call().unchecked; });
}

// Whether it can fail, or take so long that it must be possible to cut it short.
bool MayEndEarly(const Plan& plan, const BasicBlock& basic_block) {
  constexpr int64_t kMostOperations = 128;  // for an element
  bool early = false;
  const auto look = [&](const ExprPtr& e) {
    early |= e->site != kNone || e->kind == Expr::kReduce;
  };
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
    if (furthest <= index && (sure || !HasUncheckedCall(basic_block))) {
      basic_block.guarded = false;
      while (HasUncheckedCall(basic_block) && running_on < index)
        plan.basic_blocks[running_on++].runs_on = true;
    }
    furthest = std::max({furthest, basic_block.exit.next, basic_block.exit.otherwise});
    sure = sure && !MayEndEarly(plan, basic_block);
  }
}

}  // namespace

void GroupBuilder::Add(const Node& node, std::vector<Member>& group) {
  Members before;
  for (int earlier : node.edges) {
    if (earlier >= first_) before |= through_[earlier - first_];
  }
  through_.push_back(before);
  if (!std::holds_alternative<LibraryCall>(node.content)) return;
  const int index = group.size();
  through_.back().set(index);
  ancestors_.push_back(before);
  Member& member = group.emplace_back(&node);
  Members direct = before;
  for (int k = index; k-- > 0;) {
    if (!direct[k]) continue;
    member.after.insert(member.after.begin(), k);
    direct &= ~ancestors_[k];
  }
  if (!member.call().needs_scratch) return;
  const auto done = std::ranges::find_if(last_users_, [&](int user) { return before[user]; });
  member.scratch = done - last_users_.begin();
  (done == last_users_.end() ? last_users_.emplace_back() : *done) = index;
}

bool LeadsToUncheckedCall(const Plan& plan, int basic_block) {
  std::vector<int> next = plan.Successors(basic_block);
  // The basic blocks of a body may run on from its start.
  if (const std::optional<LoopCheck>& check = plan.basic_blocks[basic_block].exit.check) {
    for (int k = plan.loops[check->loop].first; k <= plan.loops[check->loop].last; ++k)
      next.push_back(k);
  }
  return std::ranges::any_of(next, [&](int k) { return HasUncheckedCall(plan.basic_blocks[k]); });
}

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

void PlaceGuards(Plan& plan) {
  for (BasicBlock& basic_block : plan.basic_blocks)
    basic_block.guarded = !basic_block.group.empty();
  // A loop may end a time slice, and the next launch skips to there.
  if (plan.loops.empty()) DropGuards(plan, 0, plan.basic_blocks.size() - 1);
  for (size_t k = 0; k < plan.loops.size(); ++k) {
    const PlannedLoop& loop = plan.loops[k];
    if (k + 1 == plan.loops.size() || plan.loops[k + 1].first > loop.last)
      DropGuards(plan, loop.first, loop.last);
  }
}

}  // namespace reprise
