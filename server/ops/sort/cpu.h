// `sort` nodes on the CPU: a radix sort from the least significant digit, on the calling thread.
#pragma once

#include <memory>

#include "server/backend/operation.h"
#include "server/ops/sort/sort_job.h"

namespace reprise {

std::shared_ptr<const CpuTask> NewCpuSort(SortJob job);

}  // namespace reprise
