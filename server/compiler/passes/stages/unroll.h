// Repeats short loop bodies in their while nodes.
#pragma once

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// A pass of a while node costs about four kernel launches. The copies after the last pass still
// launch, which an inner loop pays for on every entry.
void Unroll(Plan& plan);

}  // namespace reprise
