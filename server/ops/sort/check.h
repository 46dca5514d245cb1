// Checks `sort` nodes.
#pragma once

#include <memory>

#include "server/compiler/check/library.h"

namespace reprise {

std::unique_ptr<Library> NewSortLibrary();

}  // namespace reprise
