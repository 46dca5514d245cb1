// Prints one fused loop.
#pragma once

#include <string>

#include "server/compiler/emit/printer.h"

namespace reprise {

// `index` is the sweep's position in its stage.
std::string PrintSweep(Printer& printer, const Plan& plan, const Sweep& sweep, int index);

}  // namespace reprise
