// Decides which temporaries reach memory, and where.
#pragma once

#include "server/compiler/plan/plan.h"

namespace reprise {

// Before fusion: gives a home to each scalar that some segment starts from, and drops the commits
// of the others.
void AssignHomes(Plan& plan);

// After fusion: drops the stores to arrays that nothing loads, and lets temporaries that are never
// live together share memory.
void AssignStorage(Plan& plan);

}  // namespace reprise
