// Decides in which kernel each scalar of a basic block is computed, and how it reaches its users.
#pragma once

#include <vector>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// `earliest` has each op's first possible stage, counted from the basic block's first. Fills in the
// scalars and spills of the basic block's stages, and its exit_scalars.
void PlaceScalars(Plan& plan, BasicBlock& basic_block, const std::vector<Op>& ops,
                  const std::vector<int>& earliest);

}  // namespace reprise
