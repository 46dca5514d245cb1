// Chooses how the contractions of a program are computed, as far as that needs no argument.
#pragma once

#include <vector>

#include "server/compiler/ir/array/program.h"

namespace reprise {

// A contraction reads each element of an operand many times if its result has an axis that the
// operand lacks. Such an operand is materialized, unless it is stored already, depends on an index
// name, or is in a Parallel block.
void StoreOperands(Program& program);

// The sparse matrices and transposes that are multiplied by often enough to repack them, by the
// symbols of their row offsets. A repacked copy is refreshed at the start of a replay and after
// every write to the entries, so a product must be in a deeper loop than any write.
std::vector<int> WorthRepacking(const Program& program);

}  // namespace reprise
