// Groups stages into kernels, and plans the inside of resident ones.
#pragma once

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// After fusion. In `resident` mode a region ends only where it must: at a sort or a client's
// kernel, at the ends of a loop that holds one, and between loops once it is large.
void FormUnits(Plan& plan);

// Whether the loop holds a sort or a client's kernel, which no generated kernel can run.
bool HoldsExternal(const Plan& plan, const PlannedLoop& loop);

// Whether, in a region, each block takes one contiguous share of the sweep's elements: the same
// share in every such sweep over that size.
bool RunsInShares(const Sweep& sweep);

}  // namespace reprise
