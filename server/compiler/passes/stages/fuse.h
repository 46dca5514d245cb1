// Packs a basic block's ops into as few kernels, and as few loops, as their dependencies allow.
#pragma once

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/passes/element/liveness.h"

namespace reprise {

// Appends the basic block's stages to the plan.
void Fuse(Plan& plan, int basic_block, const Liveness& liveness);

}  // namespace reprise
