// An array that is far larger than what it is computed from, such as the distances between all
// pairs of points, is computed where it is read, and never stored. Dead code then takes its map.
#pragma once

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

void InlineOuterArrays(Lowered& lowered);

}  // namespace reprise
