// Removes what nothing reads.
#pragma once

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// Drops the commits of the scalar temporaries that no basic block starts from, and then the ops
// that cannot fail and whose results nothing reads.
void DropDeadCode(Lowered& lowered);

}  // namespace reprise
