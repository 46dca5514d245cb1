// A plan as text. docs/architecture.md shows how to read it.
#pragma once

#include <string>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

std::string TextOf(const Plan& plan);
// Empty for a loop that goes element by element.
std::string TextOf(const LoopShape& shape);

}  // namespace reprise
