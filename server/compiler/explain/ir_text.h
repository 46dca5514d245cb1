// Shows a graph in each of the compiler's intermediate forms.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// The array IR, the element IR and the plan, each after its passes. It makes the plan again, and
// fails if a verifier finds a fault on the way.
absl::StatusOr<std::string> ExplainIr(const Plan& plan);

}  // namespace reprise
