// `sort` nodes on a GPU, as nodes of a graph.
//
// One key of 4 or 8 bytes, alone or with one such column of values, is handed to CUB's radix sort
// as it lies. Any other job packs its keys, has CUB sort a permutation by each packed key from the
// least significant, and then gathers every column.
#pragma once

#include <memory>

#include "server/backend/operation.h"
#include "server/ops/sort/sort_job.h"

namespace reprise::cuda {

// Refuses 2^31 rows or more. The number of nodes that the task adds depends on the rows.
absl::StatusOr<std::shared_ptr<const CudaTask>> NewCudaSort(Toolkit& toolkit, SortJob job);

}  // namespace reprise::cuda
