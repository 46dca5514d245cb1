// Cuts a program into basic blocks of ops.
#pragma once

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// Fills in each basic block's ops and exit, the loops' ranges, and the values.
void Lower(Plan& plan);

}  // namespace reprise
