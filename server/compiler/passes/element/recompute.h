// Saves barriers by computing a cheap map again where its elements are read.
#pragma once

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// In loops, and only where it saves a stage.
//
// A map whose elements other threads read costs a barrier. If it is cheap, its readers compute
// what they need from its operands instead, and it is stored later, just before one of those
// changes. Such a map at the end of a loop's body, whose readers are in the next pass, is first put
// off to the start of that pass, and to after the loop.
void Recompute(Lowered& lowered);

}  // namespace reprise
