// Prints the body of a prange block.
#pragma once

#include <string>

#include "server/compiler/emit/printer.h"

namespace reprise {

// The statements of one item, after the definitions of its locals.
std::string PrintBlock(Printer& printer, const ExprPtr& body);

}  // namespace reprise
