// Packs a segment's ops into as few kernels, and as few loops, as their dependencies allow.
#pragma once

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/passes/element/liveness.h"

namespace reprise {

// Appends the segment's stages to the plan.
void Fuse(Plan& plan, int segment, const Liveness& liveness);

}  // namespace reprise
