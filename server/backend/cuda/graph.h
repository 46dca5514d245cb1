// Transcribes a job into CUDA graphs, with the explicit graph API.
#pragma once

#include <vector>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"
#include "server/backend/cuda/sort.h"

namespace reprise::cuda {

// With device loops, one graph: a chain of kernels, with a while node for each loop and an if node
// for each external. Otherwise one that begins a slice, and then one for each segment.
absl::StatusOr<std::vector<Graph>> BuildGraphs(const Device& device, Sorter& sorter,
                                               const Job& job);

}  // namespace reprise::cuda
