// Transcribes a job into CUDA graphs, with the explicit graph API.
#pragma once

#include <vector>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"
#include "server/ops/sort/cuda.h"

namespace reprise::cuda {

// With device loops, one graph: a chain of kernels, groups of sorts and clients' kernels, and
// the conditional nodes of plan/conditionals.h. Otherwise one that begins a time slice, and then
// one for each basic block.
absl::StatusOr<std::vector<Graph>> BuildGraphs(const Device& device, Sorter& sorter,
                                               const Job& job);

}  // namespace reprise::cuda
