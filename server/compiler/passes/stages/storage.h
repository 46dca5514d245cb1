// Decides which temporaries reach memory, and where.
#pragma once

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/passes/element/liveness.h"

namespace reprise {

// Places the header, the homes of the scalars and the monitor log in the state.
void LayOutState(Plan& plan);

// Once all stages are there: gives memory to the array temporaries that are still loaded or stored.
// Those that are never live together share it.
void AssignStorage(Plan& plan, const Liveness& liveness);

}  // namespace reprise
