// The shape and type rule of each operation of the array IR.
#pragma once

#include "server/compiler/ir/array/program.h"

namespace reprise {

// Whether `array` suits its operation and its direct operands.
bool FollowsItsRule(const Program& program, const Array& array);

}  // namespace reprise
