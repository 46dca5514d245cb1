// Tells each basic block where the names of the program's rotations are.
#pragma once

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// Adds to BlockFrame::parities. Ops must not move to another basic block afterwards.
void LocateRotations(Lowered& lowered);

}  // namespace reprise
