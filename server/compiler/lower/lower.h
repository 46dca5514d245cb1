// From the array IR to the element IR: cuts a program into basic blocks of ops.
#pragma once

#include <memory>

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

Lowered Lower(std::shared_ptr<const SettledProgram> program, Variant variant);

}  // namespace reprise
