// The conditional nodes of a plan's CUDA graph, and the segments that set them.
#pragma once

#include <optional>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// It runs if the program counter is in [first, last]. A while node holds those segments, and an if
// node the group of its one segment.
struct Conditional {
  int first;
  int last;
  bool repeats;
  int unroll = 1;
};

// The node that follows the segment, whose last kernel sets it even when the segment is skipped. A
// kernel sets at most one, so a guard at the start of the graph or of a while node, or just
// after one, gets a kernel of its own.
std::optional<Conditional> ArmedBy(const Plan& plan, int segment);
// The while node whose body the segment ends.
std::optional<Conditional> EndedBy(const Plan& plan, int segment);

int CountConditionals(const Plan& plan);

}  // namespace reprise
