// The array IR as text. docs/architecture.md shows how to read it.
#pragma once

#include <string>

#include "server/compiler/ir/array/program.h"

namespace reprise {

std::string TextOf(const Program& program);

}  // namespace reprise
