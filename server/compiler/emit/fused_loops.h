// Prints one fused loop.
#pragma once

#include "server/compiler/emit/printer.h"

namespace reprise {

// It leaves the reduction that is value k in the accumulator `rk`.
void PrintFusedLoop(Printer& printer, const FusedLoop& fused, Lines& out);

// A map over a whole array, which is in no stage.
void PrintMap(Printer& printer, const Op& map, Lines& out);

}  // namespace reprise
