#include "server/compiler/passes/stages/groups.h"

#include <algorithm>
#include <functional>

#include "server/compiler/ir/plan/access.h"

namespace reprise {
namespace {

bool HasKernel(const Segment& segment) {
  return std::ranges::any_of(segment.group, [](const Member& member) {
    return std::holds_alternative<Kernel>(member.external().what);
  });
}

// Whether it can fail, or take so long that it must be possible to cut it short.
bool MayEndEarly(const Plan& plan, const Segment& segment) {
  constexpr int64_t kMostOperations = 128;  // for an element
  bool early = false;
  const auto look = [&](const ExprPtr& e) {
    early |= e->site != kNone || e->kind == Expr::kReduce;
  };
  VisitOperands(segment.exit, look);
  for (const Op& op : segment.exit_scalars.steps) VisitOperands(op, look);
  for (int stage = segment.first_stage; stage <= segment.last_stage; ++stage) {
    for (const Op& op : plan.stages[stage].scalars.steps) VisitOperands(op, look);
    for (const Sweep& sweep : plan.stages[stage].sweeps) {
      early |= !sweep.bounded || sweep.ops[0].kind == Op::kBlock || WorkOf(sweep) > kMostOperations;
      for (const Op& op : sweep.ops) VisitOperands(op, look);
    }
  }
  return early;
}

// The segments [first, last] hold no loop, and are only ever entered at the first. A client's
// kernel has no bounds checks, so it must not follow a failure, after which a sort does no harm.
void DropGuards(Plan& plan, int first, int last) {
  int furthest = first;  // that an earlier segment jumps to
  int running_on = first;
  bool sure = true;
  for (int index = first; index <= last; ++index) {
    Segment& segment = plan.segments[index];
    if (furthest <= index && (sure || !HasKernel(segment))) {
      segment.guarded = false;
      while (HasKernel(segment) && running_on < index) plan.segments[running_on++].runs_on = true;
    }
    furthest = std::max({furthest, segment.exit.next, segment.exit.otherwise});
    sure = sure && !MayEndEarly(plan, segment);
  }
}

}  // namespace

void GroupBuilder::Add(const Node& node, std::vector<Member>& group) {
  Members before;
  for (int earlier : node.edges) {
    if (earlier >= first_) before |= through_[earlier - first_];
  }
  through_.push_back(before);
  if (!std::holds_alternative<External>(node.content)) return;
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
  if (!std::holds_alternative<Sort>(member.external().what)) return;
  const auto done = std::ranges::find_if(last_users_, [&](int user) { return before[user]; });
  member.scratch = done - last_users_.begin();
  (done == last_users_.end() ? last_users_.emplace_back() : *done) = index;
}

bool LeadsToKernel(const Plan& plan, int segment) {
  std::vector<int> next = plan.Successors(segment);
  // The segments of a body may run on from its start.
  if (const std::optional<LoopCheck>& check = plan.segments[segment].exit.check) {
    for (int k = plan.loops[check->loop].first; k <= plan.loops[check->loop].last; ++k)
      next.push_back(k);
  }
  return std::ranges::any_of(next, [&](int k) { return HasKernel(plan.segments[k]); });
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
  for (Segment& segment : plan.segments) segment.guarded = !segment.group.empty();
  // A loop may end a slice, and the next launch skips to there.
  if (plan.loops.empty()) DropGuards(plan, 0, plan.segments.size() - 1);
  for (size_t k = 0; k < plan.loops.size(); ++k) {
    const PlannedLoop& loop = plan.loops[k];
    if (k + 1 == plan.loops.size() || plan.loops[k + 1].first > loop.last)
      DropGuards(plan, loop.first, loop.last);
  }
}

}  // namespace reprise
