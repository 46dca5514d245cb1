// Checks a `for ... in prange(...)` block.
#pragma once

#include <string_view>

#include "server/compiler/check/scope.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// Appends the block to `compute`, after any statements that read its bounds. `where` names the
// node.
absl::Status CheckBlock(Scope& scope, std::string_view where, const StatementSyntax& syntax,
                        Compute& compute);

}  // namespace reprise
