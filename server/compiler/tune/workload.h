// About how much a fused loop does, for given sizes.
#pragma once

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/ir/sizes.h"

namespace reprise {

struct Workload {
  double elements = 1;
  double steps = 0;  // of one element: its loads, and its arithmetic in that measure
  // Of the longest reduction in an element that a team can share.
  double trips = 0;
  int share = 1;            // on a GPU, the elements that a thread takes at once
  bool contiguous = false;  // its neighbouring terms are neighbours in memory
};

// All dims must be known.
Workload WorkloadOf(const Plan& plan, const FusedLoop& fused, const Sizes& sizes);

}  // namespace reprise
