// Lets two arrays trade their memory where a loop would copy one to the other.
#pragma once

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// `a = b` becomes a swap if b is overwritten, or dead, before its own contents are
// needed again, and if that moves fewer bytes. The rest of the basic block is rewritten to the
// names as they were at its start, and its exit flips the pair's parity.
//
// At most one of a pair is a buffer. The host copies it back if a replay ends with it elsewhere.
void SwapInsteadOfCopying(Lowered& lowered);

}  // namespace reprise
