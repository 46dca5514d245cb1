// The names under which snapshots and checkpoints have a program's state.
#pragma once

#include <span>
#include <vector>

#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

// The variables of the functions that are running, but for NumPy's own. Each has its plain name,
// unless an outer function has that too, and one such as `cg.x`.
std::vector<Alias> AliasesIn(const Tracer& t, std::span<const Frame* const> callers);

}  // namespace reprise::python
