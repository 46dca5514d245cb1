// Checks a `for ... in prange(...)` block.
#pragma once

#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

// Appends the block to `compute`, after any statements that read its bounds.
absl::Status CheckBlock(Scope& scope, const Locator& where, const StatementSyntax& syntax,
                        Compute& compute);

}  // namespace reprise
