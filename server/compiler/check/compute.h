// Checks a `compute` node, each statement of which is in the array language or else in NumPy.
#pragma once

#include <string_view>

#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"

namespace reprise {

// Fills in the node's content. On failure, scope.place() says where the cause is, unless the
// message does.
absl::Status CheckCompute(Scope& scope, const Locator& where, std::string_view source, Node& node);

}  // namespace reprise
