// Guesses where along an axis a threshold lies. Only speed depends on the guess.
#pragma once

#include "server/compiler/ir/element/control_flow.h"

namespace reprise {

enum class Edge { kNeither, kLow, kHigh };

// Of the position along `axis` at which position + `offset` reaches `limit`. What `offset` has
// beside constants and sizes is taken to be a small shift.
Edge EdgeAt(const Tables& tables, const Range& axis, const ExprPtr& offset, const ExprPtr& limit);

}  // namespace reprise
