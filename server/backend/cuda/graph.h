// Builds the CUDA graphs of a job, with the explicit graph API.
#pragma once

#include <vector>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

// With device loops, one graph: a chain of kernels, groups of library calls, and
// the conditional nodes of ir/plan/conditionals.h. Otherwise one that begins a time slice, and then
// one for each basic block.
absl::StatusOr<std::vector<Graph>> BuildGraphs(const Device& device, const Job& job);

}  // namespace reprise::cuda
