#include "server/ops/sort/kernels/cub_sort.cuh"

namespace reprise::sorting {

template cudaError_t SortWithCub<uint32_t>(RadixSort&, cudaStream_t);
template cudaError_t SortWithCub<uint64_t>(RadixSort&, cudaStream_t);

}  // namespace reprise::sorting
