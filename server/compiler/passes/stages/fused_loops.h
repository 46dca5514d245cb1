// Works out the inside of the fused loops of a basic block.
#pragma once

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/passes/element/liveness.h"

namespace reprise {

// Passes elements from op to op in registers, drops the stores that nothing loads then, and fills
// in how each loop is to be run.
void FinishFusedLoops(Plan& plan, int basic_block, const Liveness& liveness);

}  // namespace reprise
