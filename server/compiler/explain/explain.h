// Shows a plan to its user: what was fused, the loop modes, and the bytes a pass.
#pragma once

#include <string>
#include <string_view>

#include "server/compiler/ir/sizes.h"
#include "server/compiler/tune/choose.h"

namespace reprise {

struct Explanation {
  std::string text;
  std::string dot;
  std::string json;
};

// `sizes` may be partial: bytes are then given as a formula alone.
Explanation Explain(const Choice& choice, const Sizes& sizes, std::string_view backend,
                    const DeviceLimits& limits);

}  // namespace reprise
