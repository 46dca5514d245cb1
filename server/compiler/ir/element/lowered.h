// The element IR of a whole graph: basic blocks of ops, each of which says what happens to one
// element of its domain. An op sees all that the ops before it have stored.
#pragma once

#include <vector>

#include "server/compiler/ir/element/control_flow.h"

namespace reprise {

struct LoweredBlock : BlockFrame {
  std::vector<Op> ops;
  // By Op::node: the earlier nodes of this basic block that the graph orders before it, whether or
  // not they share any data.
  std::vector<std::vector<int>> after;
};

struct Lowered : ControlFlow<LoweredBlock, LoopBlocks, Value> {};

}  // namespace reprise
