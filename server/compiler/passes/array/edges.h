// Infers which nodes must precede which.
#pragma once

#include "server/compiler/ir/array/program.h"

namespace reprise {

// Fills in Node::edges, Node::wall and Symbol::written, and puts every list in canonical order.
void InferEdges(Program& program);

}  // namespace reprise
