// All library operations.
#pragma once

#include <memory>

#include "server/compiler/check/library.h"

namespace reprise {

// For Check. The callee of each call that it gives is an Operation.
std::unique_ptr<Library> NewLibrary();

}  // namespace reprise
