// An op with few elements, each of which reduces many terms, would leave most of a device idle. Its
// reductions are cut into parts, which an op of their own stores, and which it then combines in
// order.
#pragma once

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// Adds the dims that count the parts.
void AddPartCounts(SettledProgram& program);

void SplitLongFolds(Lowered& lowered);

}  // namespace reprise
