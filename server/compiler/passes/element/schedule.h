// Gives each op of a basic block its stage.
#pragma once

#include <functional>
#include <vector>

#include "server/compiler/ir/element/lowered.h"

namespace reprise {

struct Schedule {
  // Counted from the basic block's first stage.
  std::vector<int> stages;  // by op
  int exit = 0;

  int looping = 0;  // how many stages have a loop
  int streams = 0;  // how often some stage loads an array from memory, or stores one
};

// Whether an array may be read after the basic block.
using LiveAfter = std::function<bool(int array)>;

// Puts each op into the earliest stage in which it needs no other thread's result. `basic_block`
// may be a changed copy of basic block `index`.
Schedule EarliestSchedule(const Lowered& lowered, int index, const LoweredBlock& basic_block,
                          const LiveAfter& live);

// The same, but then moves maps to later stages that load their operands anyway.
Schedule LeanestSchedule(const Lowered& lowered, int index, const LiveAfter& live);

}  // namespace reprise
