// Ends a stretch of items that others jump to the end of.
#pragma once

#include "server/compiler/python/draft/item.h"

namespace reprise::python {

// The items from `first` on may jump to `label`. Where an `else` can do instead, it does. If any
// jump remains, the label is added.
void PlaceLabel(Items& items, size_t first, int label);

}  // namespace reprise::python
