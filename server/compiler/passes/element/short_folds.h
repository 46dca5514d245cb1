// Writes out a reduction over a few terms, such as the components of a vector, in large ops.
#pragma once

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

void UnrollShortFolds(Lowered& lowered);

}  // namespace reprise
