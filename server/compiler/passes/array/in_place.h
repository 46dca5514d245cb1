// Settles which statements may write their target in place.
#pragma once

#include "server/compiler/ir/array/program.h"

namespace reprise {

// A statement whose elements read what its other elements write, such as a reversal, reads a copy
// instead if the graph has just made one (`old = u`). Otherwise it goes through a hidden array.
// The nodes must be in the order in which they run.
void SeparateOverlaps(Program& program);

}  // namespace reprise
