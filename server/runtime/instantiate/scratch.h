// Where a job's temporaries are, in its scratch memory and in its blocks' shared memory.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "server/runtime/instantiate/lay_out.h"

namespace reprise {

// In bytes from the start of the scratch, where sorts have theirs.
struct ScratchLayout {
  std::map<int, int64_t> temporaries;  // by symbol
  std::map<int, int64_t> partials;     // by value
  int64_t slots = 0;                   // see kernels/cuda/grid_barrier.cuh
  int64_t slot_words = 0;
  int64_t bytes = 0;
};

// Both need the job's launches.
absl::StatusOr<ScratchLayout> LayOutScratch(const PreparedJob& prepared, int64_t sort_bytes);

// By loop and symbol: the byte of shared memory at which a resident loop keeps it, as far as there
// is room. Sets the launches' `shared_bytes`.
std::map<std::pair<int, int>, int64_t> LayOutShared(PreparedJob& prepared);

// How many of `count` elements each block of a region takes: whole row groups.
int64_t RangeOfBlock(int64_t count, const Launch& launch);

}  // namespace reprise
