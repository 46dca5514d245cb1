// Parts a loop's interior from its edges, so that periodic indices, bounds checks and the
// conditions of a boundary cost nothing inside.
#pragma once

#include <optional>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// For a loop without folds. Nothing unless the interior is simpler, or a GPU should walk down it.
std::optional<Interior> FindInterior(const Plan& plan, const FusedLoop& fused);

}  // namespace reprise
