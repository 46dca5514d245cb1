// The kernels around CUB's sort, compiled at run time. arguments.h says what each does.
#pragma once

#include "server/ops/sort/kernels/arguments.h"

namespace reprise::sorting {

struct alignas(16) Wide {
  Bits low, high;
};

__device__ inline Bits FirstItem() { return Bits{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline Bits ItemStride() { return Bits{gridDim.x} * blockDim.x; }

template <typename Unit>
__device__ __forceinline__ void Gather(const GatherArguments& a) {
  for (Bits i = FirstItem(); i < a.rows * a.units_per_row; i += ItemStride()) {
    const Bits row = a.units_per_row == 1 ? i : i / a.units_per_row;
    const Bits from = a.order[row] * a.units_per_row + (i - row * a.units_per_row);
    static_cast<Unit*>(a.target)[i] = static_cast<const Unit*>(a.source)[from];
  }
}

}  // namespace reprise::sorting

extern "C" __global__ void sort_pack(const reprise::sorting::PackArguments a) {
  using namespace reprise::sorting;
  for (Bits i = FirstItem(); i < a.rows; i += ItemStride()) {
    if (a.start_order) a.order[i] = i;
    const Bits packed = ReadPackedKey(a.packed, a.start_order ? i : a.order[i]);
    if (a.packed_bytes == 8) {
      static_cast<Bits*>(a.packed_keys)[i] = packed;
    } else {
      static_cast<unsigned*>(a.packed_keys)[i] = packed;
    }
  }
}

extern "C" __global__ void sort_gather(const reprise::sorting::GatherArguments a) {
  using namespace reprise::sorting;
  if (a.unit_bytes == 1) Gather<unsigned char>(a);
  if (a.unit_bytes == 4) Gather<unsigned>(a);
  if (a.unit_bytes == 8) Gather<Bits>(a);
  if (a.unit_bytes == 16) Gather<Wide>(a);
}

extern "C" __global__ void sort_copy(const reprise::sorting::CopyArguments a) {
  using namespace reprise::sorting;
  const Bits whole = a.bytes / sizeof(Wide);
  for (Bits i = FirstItem(); i < whole; i += ItemStride()) {
    const Wide value = static_cast<const Wide*>(a.source)[i];
    static_cast<Wide*>(a.target)[i] = {value.low ^ a.flip, value.high ^ a.flip};
  }
  for (Bits i = whole * sizeof(Wide) + FirstItem(); i < a.bytes; i += ItemStride()) {
    static_cast<unsigned char*>(a.target)[i] =
        static_cast<const unsigned char*>(a.source)[i] ^ a.flip >> i % 8 * 8;
  }
}
