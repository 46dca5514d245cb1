// Finds the items of a prange block that get in each other's way.
#pragma once

#include "server/compiler/check/scope.h"

namespace reprise {

// In all blocks: refuses a race that the indices show, and warns of one that only the data or a
// parameter could avert. On failure, scope.place() is the store's.
absl::Status CheckRaces(Scope& scope);

}  // namespace reprise
