// Shows a plan to its user: what was fused, the loop modes, and the bytes a pass.
#pragma once

#include <string>
#include <string_view>

#include "server/compiler/plan/plan.h"
#include "server/compiler/plan/sizes.h"

namespace reprise {

struct Explanation {
  std::string text;
  std::string dot;
  std::string json;
};

// `sizes` may be partial: bytes are then given as a formula alone. `mode` is "while" or "host".
Explanation Explain(const Plan& plan, const Sizes& sizes, std::string_view backend,
                    std::string_view mode);

}  // namespace reprise
