// Checks the rules that ir/array states for its values, statements and nodes.
#pragma once

#include "absl/status/status.h"
#include "server/compiler/ir/array/program.h"

namespace reprise {

// A failure is INTERNAL: the compiler's fault, not the user's.
absl::Status Verify(const Program& program);

}  // namespace reprise
