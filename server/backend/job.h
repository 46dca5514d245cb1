// Fills in a plan for one binding: launch shapes, scratch memory and every kernel's argument.
#pragma once

#include <chrono>
#include <memory>
#include <set>

#include "server/backend/backend.h"
#include "server/backend/binding.h"

namespace reprise {

// A job, and the memory that it points to.
struct PreparedJob {
  Job job;
  Binding binding;
  std::set<int> wide;  // the variant that `job.source` was emitted for
  Memory state;
  Memory scratch;  // temporaries and partial results
};

struct JobOptions {
  bool device_loops;
  std::chrono::nanoseconds slice;
};

// Makes the buffers that `binding` lacks, but fills none. Code and memory of `before` are used
// again where they fit; nothing of it is changed.
absl::StatusOr<PreparedJob> PrepareJob(Backend& backend, Queue& queue,
                                       std::shared_ptr<const Plan> plan, Binding binding,
                                       JobOptions options, const PreparedJob& before);

}  // namespace reprise
