// How large one element of a value is when it is written out, which the language limits.
#pragma once

#include "server/compiler/ir/array/array.h"

namespace reprise {

// Fills in Array::size and Array::repeats from those of its operands.
void CountOperations(Array& array);

}  // namespace reprise
