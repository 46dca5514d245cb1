// CUB's radix sort as nvcc compiled it.
#pragma once

#include <cuda_runtime_api.h>

#include "server/ops/sort/kernels/radix_sort.h"

namespace reprise::sorting {

// Puts the sort on `stream` and updates its double buffers; with no `sort.temporary`, only sets
// `temporary_bytes`. Exists for the six types of KeyType.
template <typename Key>
cudaError_t SortWithCub(RadixSort& sort, cudaStream_t stream);

}  // namespace reprise::sorting
