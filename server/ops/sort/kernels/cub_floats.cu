#include "server/ops/sort/kernels/cub_sort.cuh"

namespace reprise::sorting {

template cudaError_t SortWithCub<float>(RadixSort&, cudaStream_t);
template cudaError_t SortWithCub<double>(RadixSort&, cudaStream_t);

}  // namespace reprise::sorting
