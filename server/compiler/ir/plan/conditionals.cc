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

std::optional<Conditional> ArmedBy(const Plan& plan, int basic_block) {
  const int next = basic_block + 1;
  if (next == std::ssize(plan.basic_blocks) || EndedBy(plan, basic_block)) return std::nullopt;
  if (const auto body = BodyOf(plan, plan.LoopStartingAt(next))) return body;
  if (const auto restarts = RestartsOf(plan, plan.LoopRestartingAt(next))) return restarts;
  if (plan.basic_blocks[next].guarded) return Conditional{next, next, false};
  return std::nullopt;
}

std::optional<Conditional> EndedBy(const Plan& plan, int basic_block) {
  if (const auto body = BodyOf(plan, plan.LoopEndingAt(basic_block))) return body;
  return RestartsOf(plan, basic_block > 0 ? plan.LoopEndingAt(basic_block - 1) : kNone);
}

int CountConditionals(const Plan& plan) {
  int count = std::ranges::count(plan.basic_blocks, true, &BasicBlock::guarded);
  for (int basic_block = 0; basic_block < std::ssize(plan.basic_blocks); ++basic_block)
    count += EndedBy(plan, basic_block).has_value();
  return count;
}

}  // namespace reprise
