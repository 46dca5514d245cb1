#include "server/compiler/ir/plan/conditionals.h"

#include <algorithm>

namespace reprise {
namespace {

std::optional<Conditional> BodyOf(const Plan& plan, int id) {
  if (id == kNone || plan.loops[id].resident) return std::nullopt;
  return Conditional{plan.loops[id].first, plan.loops[id].last, true, plan.loops[id].unroll};
}

// The while node around a loop's restart nodes and its own while node.
std::optional<Conditional> RestartsOf(const Plan& plan, int id) {
  if (id == kNone || plan.loops[id].resident || plan.loops[id].restart == kNone)
    return std::nullopt;
  return Conditional{plan.loops[id].begin(), plan.loops[id].end() - 1, true};
}

}  // namespace

std::optional<Conditional> ArmedBy(const Plan& plan, int segment) {
  const int next = segment + 1;
  if (next == std::ssize(plan.segments) || EndedBy(plan, segment)) return std::nullopt;
  if (const auto body = BodyOf(plan, plan.LoopStartingAt(next))) return body;
  if (const auto restarts = RestartsOf(plan, plan.LoopRestartingAt(next))) return restarts;
  if (plan.segments[next].guarded) return Conditional{next, next, false};
  return std::nullopt;
}

std::optional<Conditional> EndedBy(const Plan& plan, int segment) {
  if (const auto body = BodyOf(plan, plan.LoopEndingAt(segment))) return body;
  return RestartsOf(plan, segment > 0 ? plan.LoopEndingAt(segment - 1) : kNone);
}

int CountConditionals(const Plan& plan) {
  int count = std::ranges::count(plan.segments, true, &Segment::guarded);
  for (int segment = 0; segment < std::ssize(plan.segments); ++segment)
    count += EndedBy(plan, segment).has_value();
  return count;
}

}  // namespace reprise
