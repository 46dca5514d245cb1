#include "server/compiler/passes/stages/unroll.h"

#include <algorithm>

#include "server/compiler/passes/stages/regions.h"

namespace reprise {

void Unroll(Plan& plan) {
  for (size_t index = 0; index < plan.loops.size(); ++index) {
    PlannedLoop& loop = plan.loops[index];
    const bool innermost =
        index + 1 == plan.loops.size() || plan.loops[index + 1].depth <= loop.depth;
    if (!innermost || HoldsLibraryCall(plan, loop)) continue;
    const int kernels =
        plan.basic_blocks[loop.last].last_stage - plan.basic_blocks[loop.first].first_stage + 1;
    loop.unroll = std::clamp(32 / kernels, 1, loop.depth == 0 ? 8 : 4);
  }
}

}  // namespace reprise
