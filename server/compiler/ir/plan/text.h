// A plan as text. docs/architecture.md shows how to read it.
#pragma once

#include <string>

#include "server/compiler/ir/plan/plan.h"

namespace reprise {

std::string TextOf(const Plan& plan);

}  // namespace reprise
