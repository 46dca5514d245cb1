// `sort` nodes on a GPU, as nodes of a graph.
//
// One key of 4 or 8 bytes, alone or with one such column of values, is handed to CUB's radix sort
// as it lies. Any other job packs its keys into order-preserving words, has CUB sort a permutation
// by each word from the least significant, and then gathers every column.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "server/backend/cache/code_cache.h"
#include "server/backend/cuda/code.h"
#include "server/backend/cuda/device.h"
#include "server/ops/sort/radix_sorts.h"
#include "server/ops/sort/sort_job.h"

namespace reprise::cuda {

// It loads its kernels on first use, and must outlive the graphs that it fills and their
// executables. Thread-safe.
class Sorter {
 public:
  // `device` and `cache` must outlive it. `architecture` is 90 for sm_90.
  Sorter(const Device& device, const DeviceLimits& limits, int architecture, CodeCache& cache)
      : device_(device),
        limits_(limits),
        architecture_(architecture),
        cache_(cache),
        cub_(device) {}

  // Does not look at the job's addresses. Refuses 2^31 rows or more.
  absl::StatusOr<int64_t> ScratchBytes(const SortJob& job) const;

  // Adds the sort as a chain that follows `after`, which may be null. Returns its last node, or
  // null if the job moves nothing. The nodes neither allocate nor wait for the host. Their number
  // depends on the rows.
  absl::StatusOr<CUgraphNode> Append(CUgraph graph, CUgraphNode after, const SortJob& job) const;

 private:
  absl::StatusOr<const CudaCode*> LoadCode() const;

  const Device& device_;
  const DeviceLimits limits_;
  const int architecture_;
  CodeCache& cache_;
  mutable RadixSorts cub_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Code> code_;  // guarded by mutex_
};

}  // namespace reprise::cuda
