// Decides whether one graph may update an executable of another.
#pragma once

#include "server/base/status.h"
#include "server/compiler/ir/array/program.h"

namespace reprise {

// OK if both have the same nodes, kinds and nesting, and the same answer to every "must this node
// precede that one?". Otherwise FAILED_PRECONDITION, naming the first difference.
absl::Status RequireSameTopology(const Program& running, const Program& next);

}  // namespace reprise
