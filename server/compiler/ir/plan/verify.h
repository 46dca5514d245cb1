// Checks that the kernels of a plan have all that they use, and that no stage races with itself.
#pragma once

#include "absl/status/status.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// A failure is INTERNAL: the compiler's fault, not the user's.
absl::Status Verify(const Plan& plan);

}  // namespace reprise
