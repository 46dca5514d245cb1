// Groups stages into kernels, and plans the inside of resident ones.
#pragma once

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// For `resident` mode. A region ends only where it must: at a library call, at the ends of a loop
// that holds one, and between loops once it is large.
void FormRegions(Plan& plan);

// Whether the loop holds a library call, which no generated kernel can run.
bool HoldsLibraryCall(const Plan& plan, const PlannedLoop& loop);

// Whether, in a region, each block takes one contiguous range of the fused loop's elements: the
// same range in every such fused loop over that size.
bool RunsInRanges(const FusedLoop& fused);

}  // namespace reprise
