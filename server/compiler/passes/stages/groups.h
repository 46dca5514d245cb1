// Places the groups of library calls in the control flow of a plan.
#pragma once

#include <vector>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// The most members that may run at once.
int WidthOf(const std::vector<Member>& group);

// Takes the if node from each group that is sure to be reached, and decides which basic blocks run
// on for that.
void DropNeedlessGuards(Plan& plan);

}  // namespace reprise
