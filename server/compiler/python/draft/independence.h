// Whether the items of a `prange` can run side by side, and still do what Python does in order.
#pragma once

#include <string>

#include "server/compiler/python/draft/item.h"

namespace reprise::python {

struct Independence {
  std::string obstacle;  // for a warning; empty if they can
  Symbols local;         // the arrays of which each item needs its own
  Symbols accumulated;   // the arrays that items only add to
};

Independence JudgeItems(const Program& program, const Item& loop);

// If the update adds to its target or subtracts from it, what it adds. Else null.
ArrayPtr AddendOf(const Update& update);

}  // namespace reprise::python
