// Which elements of its own target a statement reads.
#pragma once

#include "server/compiler/ir/array/program.h"

namespace reprise {

// Whether one element of `value` may read what another element stores to `target`. What is computed
// before any element is, such as a whole reduction, does not count.
bool ReadsOtherElements(const Program& program, const Array& target, const Array& value);

// The symbol of which `array` shows every element in its own place, however that is spelled.
// kNone if there is none.
int WholeSymbolIn(const Program& program, const Array& array);

}  // namespace reprise
