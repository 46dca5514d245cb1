// Prints the end of a basic block.
#pragma once

#include <string>
#include <string_view>

#include "server/compiler/emit/printer.h"

namespace reprise {

// Everything that the exit evaluates, and its commits. A region puts a barrier after this.
void PrintExitValues(Printer& printer, const Exit& exit, Lines& out);
// The rest. Returns the expression for the next program counter; `news` is one for a check's News.
std::string PrintExitDecision(Printer& printer, const Exit& exit, std::string_view news,
                              Lines& out);

// Sets the conditional node that follows `basic block`, or that it ends, if there is one.
void PrintSteering(Printer& printer, int basic_block, Lines& out);
// Leaves the kernel if `skips` holds. If it ends a basic block, that must still steer.
void PrintGate(Printer& printer, std::string_view skips, int ended_block, Lines& out);

}  // namespace reprise
