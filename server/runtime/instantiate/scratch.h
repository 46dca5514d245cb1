// Where a job's temporaries are, in its scratch memory and in its blocks' shared memory.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "server/runtime/instantiate/choose.h"
#include "server/runtime/instantiate/compile.h"

namespace reprise {

// In bytes from the start of the scratch.
struct ScratchLayout {
  std::map<const Member*, int64_t> calls;  // of the library calls that need any
  std::map<int, int64_t> temporaries;      // by symbol
  std::map<int, int64_t> partials;         // by value
  int64_t slots = 0;                       // see kernels/cuda/grid_barrier.cuh
  int64_t slot_words = 0;
  int64_t bytes = 0;
};

absl::StatusOr<ScratchLayout> LayOutScratch(const Chosen& chosen, const Compiled& compiled,
                                            const std::vector<Launch>& launches);

// By loop and symbol: the byte of shared memory at which a resident loop keeps it, as far as there
// is room. Sets the launches' `shared_bytes`.
std::map<std::pair<int, int>, int64_t> LayOutShared(const Chosen& chosen, const Code& code,
                                                    std::vector<Launch>& launches);

// How many of `count` elements each block of a region takes: whole row groups.
int64_t RangeOfBlock(int64_t count, const Launch& launch);

}  // namespace reprise
