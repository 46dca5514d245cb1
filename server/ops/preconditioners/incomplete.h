// The set-ups of `ilu` and `ic`: A ~ (I + lower) @ diag(1 / inverse) @ (I + upper), with no fill.
//
// library/_set_ups.py reads their results.
#pragma once

#include <memory>

#include "server/backend/set_up.h"

namespace reprise {

// With `definite`, the pivots are positive, and `upper` is the adjoint of `lower`.
std::shared_ptr<const SetUpOperation> NewIncompleteFactors(bool definite);

}  // namespace reprise
