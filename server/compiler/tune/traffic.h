// Counts the bytes that kernels move.
#pragma once

#include <optional>
#include <string>

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/ir/sizes.h"

namespace reprise {

struct Traffic {
  std::string formula;           // "88 n + 12 A.nnz"
  std::optional<int64_t> bytes;  // if the sizes are known
};

// For one run of each of the stages [first, last], as if caches held exactly one kernel's data: a
// kernel moves what it reads of an array once, and what it writes once. The padding of row groups,
// and what is stored once for each row group, do not count.
Traffic CountTraffic(const Plan& plan, int first, int last, const Sizes& sizes);

}  // namespace reprise
