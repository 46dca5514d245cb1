// Fills in a plan for one binding: launch shapes, scratch memory and every kernel's argument.
#pragma once

#include <chrono>
#include <memory>

#include "server/backend/backend.h"
#include "server/compiler/tune/choose.h"
#include "server/runtime/instantiate/binding.h"
#include "server/runtime/layouts.h"

namespace reprise {

// A job, and the memory that it points to.
struct PreparedJob {
  // What it is made from.
  std::shared_ptr<const Plan> general;  // the plan for any arguments
  LoopMode mode = LoopMode::kAuto;
  bool resident_refused = false;  // by the device, so that `auto` means `while`
  Binding binding;

  Layouts layouts;
  Choice choice;
  Job job;
  Memory state;
  Memory scratch;  // temporaries and partial results
  // What to copy if a replay ends with a buffer in its partner's memory.
  struct Return {
    int parity;  // a word of the state
    uint64_t from;
    Allocation to;
  };
  std::vector<Return> returns;

  Buffer& BufferOf(int symbol) const {
    return *binding.buffers.find(general->symbols[symbol].name)->second.buffer;
  }
};

// Fills in the rest of `next`. Makes the buffers that its binding lacks, but fills none. Plans,
// code and memory of `before` are used again where they fit; nothing of it is changed.
absl::Status PrepareJob(Backend& backend, Queue& queue, std::chrono::nanoseconds time_slice,
                        const PreparedJob& before, PreparedJob& next);

}  // namespace reprise
