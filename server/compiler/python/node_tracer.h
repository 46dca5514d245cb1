// Traces one statement of a `compute` node. Its names are the graph's, and its assignment copies.
#pragma once

#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

// Throws Refusal.
void TraceNodeStatement(Interpreter& interpreter, const ParsedModules& modules,
                        const ParsedModule& statement);

}  // namespace reprise::python
