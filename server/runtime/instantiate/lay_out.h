// The last step: gives compiled code its launch shapes, its scratch memory and its arguments.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <vector>

#include "server/backend/backend.h"
#include "server/runtime/instantiate/allocate.h"
#include "server/runtime/instantiate/choose.h"
#include "server/runtime/instantiate/compile.h"

namespace reprise {

// A job, and the memory of its own that it points to.
struct LaidOut {
  // What to copy if a replay ends with a buffer in its partner's memory.
  struct Return {
    int parity;  // a word of the state
    uint64_t from;
    Allocation to;
  };

  Sizes sizes;  // that the launches are shaped for
  Job job;
  Memory state;
  Memory scratch;                      // temporaries and partial results
  std::map<int, int64_t> temporaries;  // as in ScratchLayout
  std::vector<Return> returns;
};

// The launches and memory of `before` are used again where they fit; nothing of it is changed.
absl::StatusOr<LaidOut> LayOut(const DeviceLimits& limits, Queue& queue,
                               std::chrono::nanoseconds time_slice, const Chosen& chosen,
                               const Allocated& allocated, const Compiled& compiled,
                               const LaidOut& before);

}  // namespace reprise
