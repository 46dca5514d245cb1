// Chooses how a GPU sorts a job, and lays out its scratch memory.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "server/ops/sort/kernels/packed_key.h"
#include "server/ops/sort/kernels/radix_sort.h"
#include "server/ops/sort/radix_sorts.h"
#include "server/ops/sort/sort_job.h"

namespace reprise::cuda {

// CUB sorts the columns themselves.
struct DirectSort {
  sorting::RadixSort sort;
  // Bits of the keys to invert before and after, which turns an ascending sort into a descending.
  sorting::Bits flip = 0;
};

// CUB sorts 32-bit row numbers by one packed key after another.
struct PackedSort {
  struct Pass {
    sorting::PackedKey packed;
    int packed_bytes;
    sorting::RadixSort sort;  // its values are `order`, as the pass before left it
  };

  std::vector<Pass> passes;
  sorting::DoubleBuffer order;
  // Room for any one column. It overlaps the packed keys.
  void* staging = nullptr;
};

struct SortPlan {
  std::variant<DirectSort, PackedSort> method;
  int64_t scratch_bytes = 0;
};

// For a job that moves something. `scratch_bytes` does not depend on its addresses.
absl::StatusOr<SortPlan> PlanSort(RadixSorts& cub, const SortJob& job);

}  // namespace reprise::cuda
