// Adds CUB's radix sort to a graph by stream capture.
#pragma once

#include "server/ops/sort/kernels/radix_sort.h"

namespace reprise::sorting {

// Needs a device's primary context to be current. After a failure the graph is fit only to be
// destroyed. Thread-safe.
CUresult CaptureRadixSort(RadixSort* sort);

}  // namespace reprise::sorting
