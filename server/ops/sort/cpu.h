// `sort` nodes on the CPU: a radix sort from the least significant digit, on the calling thread.
#pragma once

#include <cstdint>

#include "server/ops/sort/sort_job.h"

namespace reprise {

// Does not look at the job's addresses.
int64_t CpuSortScratchBytes(const SortJob& job);

// Keeps all that grows with the rows in the job's scratch memory.
void SortOnCpu(const SortJob& job);

}  // namespace reprise
