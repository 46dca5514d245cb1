// Gives each large fused loop the shape that suits its sizes, its strides and the device.
#pragma once

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

void ShapeLoops(Plan& plan);

}  // namespace reprise
