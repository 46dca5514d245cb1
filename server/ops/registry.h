// All library operations.
#pragma once

#include <memory>

#include "server/compiler/check/library.h"
#include "server/compiler/tune/launch.h"

namespace reprise {

// For Check. The callee of each call that it gives is an Operation.
// The device and the tuning decide when a routine is used.
std::unique_ptr<ProgramLibrary> NewLibrary(const DeviceLimits& device = {},
                                           Tuning tuning = Tuning::kLarge);

}  // namespace reprise
