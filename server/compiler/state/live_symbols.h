// Which arrays and scalars a replay still needs, where it can pause.
#pragma once

#include <map>
#include <vector>

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// By basic block: what is live as it starts, rising. It has block 0, the end of the replay, and for
// each resumable loop the two that may follow a pass.
//
// A buffer that the graph writes is always live, but for a program's result. Nothing that the graph
// only reads is listed, nor are the copies of sparse matrices.
std::map<int, std::vector<int>> LiveSymbols(const Lowered& lowered);

// What the basic blocks [first, last] may write, rising. A name of a Rotation counts with all
// of that.
std::vector<int> WrittenSymbols(const Lowered& lowered, int first, int last);

}  // namespace reprise
