// Checks the statements of a `compute` node.
#pragma once

#include <string_view>

#include "server/compiler/check/scope.h"

namespace reprise {

// `where` names the node. On failure, scope.place() says where the cause is.
absl::StatusOr<Compute> CheckCompute(Scope& scope, std::string_view where, std::string_view source);

}  // namespace reprise
