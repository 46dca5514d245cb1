// The set-up of `amg`: the levels of smoothed aggregation. library/_set_ups.py reads its results.
#pragma once

#include <memory>

#include "server/backend/set_up.h"

namespace reprise {

std::shared_ptr<const SetUpOperation> NewHierarchy();

}  // namespace reprise
