// Parses a Python module.
#pragma once

#include <string_view>

#include "server/compiler/python/syntax/lexer.h"
#include "server/compiler/python/syntax/tree.h"

namespace reprise::python {

// A kBlock, no deeper than limits.h allows, so callers may recurse. A statement that cannot be
// parsed becomes a kInvalid. It throws SyntaxError if the text cannot be cut into statements.
Tree ParseModule(std::string_view source);

// Adds the names that an assignment to `target` binds.
void AddTargetNames(const Tree& target, std::vector<std::string_view>& names);

// Adds the names that `statement` binds in its own scope.
void AddBoundNames(const Tree& statement, std::vector<std::string_view>& names);

}  // namespace reprise::python
