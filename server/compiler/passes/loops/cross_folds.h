// Decides whether a CPU should turn a loop's folds round, so that it takes each step of a fold for
// many elements at once: where that reads memory in order, or keeps the elements in registers.
#pragma once

#include <optional>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// How many of the loop's ops must have run before `expr` has the results that it uses.
int OpsUsedBy(const ExprPtr& expr, const FusedLoop& fused);

// It fixes the dims that it counts on.
std::optional<CrossFolds> FindCrossFolds(Plan& plan, const FusedLoop& fused);

}  // namespace reprise
