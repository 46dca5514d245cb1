// Defines SortWithCub. Each key type costs four instantiations of CUB's kernels, so the types are
// spread over files that compile side by side.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "server/ops/sort/kernels/cub_sort.h"

namespace reprise::sorting {

template <typename T>
cub::DoubleBuffer<T> ToCub(DoubleBuffer buffer) {
  return {static_cast<T*>(buffer.current), static_cast<T*>(buffer.spare)};
}

template <typename Key, typename Value>
cudaError_t SortPairs(RadixSort& sort, cub::DoubleBuffer<Key>& keys, cudaStream_t stream) {
  cub::DoubleBuffer<Value> values = ToCub<Value>(sort.values);
  const cudaError_t error =
      cub::DeviceRadixSort::SortPairs(sort.temporary, sort.temporary_bytes, keys, values, sort.rows,
                                      sort.begin_bit, sort.end_bit, stream);
  sort.values = {values.Current(), values.Alternate()};
  return error;
}

template <typename Key>
cudaError_t SortWithCub(RadixSort& sort, cudaStream_t stream) {
  cub::DoubleBuffer<Key> keys = ToCub<Key>(sort.keys);
  cudaError_t error = cudaErrorInvalidValue;
  if (sort.descending) {
    if (sort.value_bytes != 0) return error;
    error =
        cub::DeviceRadixSort::SortKeysDescending(sort.temporary, sort.temporary_bytes, keys,
                                                 sort.rows, sort.begin_bit, sort.end_bit, stream);
  } else if (sort.value_bytes == 0) {
    error = cub::DeviceRadixSort::SortKeys(sort.temporary, sort.temporary_bytes, keys, sort.rows,
                                           sort.begin_bit, sort.end_bit, stream);
  } else if (sort.value_bytes == 4) {
    error = SortPairs<Key, uint32_t>(sort, keys, stream);
  } else if (sort.value_bytes == 8) {
    error = SortPairs<Key, uint64_t>(sort, keys, stream);
  }
  sort.keys = {keys.Current(), keys.Alternate()};
  return error;
}

}  // namespace reprise::sorting
