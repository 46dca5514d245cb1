// Draws a plan for Graphviz.
#pragma once

#include <string>
#include <vector>

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/ir/sizes.h"

namespace reprise {

// `titles` label the loops.
std::string DrawPlan(const Plan& plan, const Sizes& sizes, const std::vector<std::string>& titles);

}  // namespace reprise
