// Finds the items of a prange block that get in each other's way.
#pragma once

#include "server/compiler/check/scope.h"

namespace reprise {

// Refuses a race that the indices show, and warns of one that only the data or a parameter could
// avert. On failure, scope.place() is the store's.
absl::Status CheckRaces(Scope& scope, const Range& items, const ExprPtr& body);

}  // namespace reprise
