// The conditional nodes of a plan's CUDA graph, and the basic blocks that set them.
#pragma once

#include <optional>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// It runs if the program counter is in [first, last]. A while node holds those basic blocks, and an
// if node the group of its one basic block.
struct Conditional {
  int first;
  int last;
  bool repeats;
  int unroll = 1;
};

// The node that follows the basic block, whose last kernel sets it even when the basic block is
// skipped. A kernel sets at most one, so a guard at the start of the graph or of a while node, or
// just after one, gets a kernel of its own.
std::optional<Conditional> ArmedBy(const Plan& plan, int basic_block);
// The while node whose body the basic block ends.
std::optional<Conditional> EndedBy(const Plan& plan, int basic_block);

int CountConditionals(const Plan& plan);

}  // namespace reprise
