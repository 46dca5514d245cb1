// Puts barriers between the stages of a region.
#pragma once

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// A barrier follows a stage only to finish a reduction, to part two threads' accesses to the same
// memory, or because a pass has no other. It publishes only if a store, or a scalar's load, comes
// first in such a pair.
void PlaceBarriers(Plan& plan, const Unit& region);

// The barriers in one run of the stages [first, last] of a region.
int CountBarriers(const Plan& plan, int first, int last);

}  // namespace reprise
