// Checks `kernel` nodes, and the modules that they name.
#pragma once

#include <memory>

#include "server/compiler/check/library.h"

namespace reprise {

std::unique_ptr<Library> NewUserKernelLibrary();

}  // namespace reprise
