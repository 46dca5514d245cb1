// What a stage does, in the user's own statements.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/ir/sizes.h"

namespace reprise {

// "1 kernel", "2 kernels".
std::string Counted(size_t count, std::string_view noun);

// One line for each of its loops, and one for its scalars.
std::vector<std::string> DescribeStage(const Plan& plan, int index, const Sizes& sizes);

}  // namespace reprise
