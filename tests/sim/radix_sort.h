// A stand-in for CUB's radix sort, after cub/device/dispatch/dispatch_radix_sort.cuh.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "server/ops/sort/kernels/radix_sort.h"

namespace reprise::sim {

int KeyBytes(const sorting::RadixSort& sort);
size_t TemporaryBytes(const sorting::RadixSort& sort);

// The work of each node that CUB would add, in order: one for a sort that fits a block, else four
// and two for each digit. Swaps the double buffers as that work will.
std::vector<std::function<void()>> RadixSortSteps(sorting::RadixSort& sort);

}  // namespace reprise::sim
