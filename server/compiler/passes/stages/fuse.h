// From the element IR to a plan: packs each basic block's ops into as few kernels, and as few
// loops, as their dependencies allow.
#pragma once

#include "server/compiler/ir/element/lowered.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// In the result each stage is a kernel, no loop is unrolled, and every group is guarded.
Plan Fuse(Lowered lowered);

}  // namespace reprise
