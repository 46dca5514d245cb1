// Checks the fields of a library operation's node.
#pragma once

#include <string_view>

#include "server/base/status.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/ir/expr.h"

namespace reprise {

// The symbol of the stored array, or scalar, that `field` names.
absl::StatusOr<int> CheckArrayField(Scope& scope, std::string_view field, std::string_view name,
                                    bool written);

// Arithmetic on parameters and extents, for ir/host_eval.h. `advice` ends the refusal of a scalar
// that the host cannot compute.
absl::StatusOr<ExprPtr> CheckHostValue(Scope& scope, std::string_view field, std::string_view text,
                                       bool integer, std::string_view advice = "");

}  // namespace reprise
