// Decides which temporaries reach memory, and where.
#pragma once

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/passes/element/liveness.h"

namespace reprise {

// The symbols that library calls use, with repeats.
std::vector<int> LibraryCallSymbols(const Plan& plan);

// Drops the commits of the scalar temporaries that no basic block starts from.
void DropUnreadCommits(Plan& plan);

// Before fusion: gives the others a home.
void AssignHomes(Plan& plan);

// After fusion: gives memory to the array temporaries that are still loaded or stored. Those that
// are never live together share it.
void AssignStorage(Plan& plan, const Liveness& liveness);

}  // namespace reprise
