// Decides in which kernel each scalar of a segment is computed, and how it reaches its users.
#pragma once

#include <vector>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// `earliest` has each op's first possible stage, counted from the segment's first. Fills in the
// scalars and spills of the segment's stages, and its exit_scalars.
void PlaceScalars(Plan& plan, Segment& segment, const std::vector<int>& earliest);

}  // namespace reprise
