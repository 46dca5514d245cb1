// Whether a replay may go on from some values of its scalars.
//
// Indices lose their checks by proofs about counters and lengths. Values that come from outside
// must satisfy all that those proofs assume, or generated code could leave its arrays.
#pragma once

#include <cstdint>
#include <map>

#include "server/compiler/ir/host_eval.h"
#include "server/compiler/state/state_map.h"

namespace reprise {

// `scalars` has the live I64 temporaries as a pass of `loop` starts, by the map's symbols.
bool SatisfiesFacts(const StateMap& map, int loop, const HostValues& host,
                    const std::map<int, int64_t>& scalars);

}  // namespace reprise
