#include "server/ops/sort/kernels/cub_sort.cuh"

namespace reprise::sorting {

template cudaError_t SortWithCub<int32_t>(RadixSort&, cudaStream_t);
template cudaError_t SortWithCub<int64_t>(RadixSort&, cudaStream_t);

}  // namespace reprise::sorting
