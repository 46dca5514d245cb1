// The counts that a simulated driver keeps in the file named by REPRISE_SIM_STATS.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace reprise::sim {

struct Stats {
  // Driver calls so far: all, and those that failed.
  int64_t calls = 0;
  int64_t failures = 0;
  // Calls that succeeded.
  int64_t instantiations = 0;
  int64_t updates = 0;
  int64_t launches = 0;
  int64_t allocating_calls = 0;   // of device or pinned memory
  int64_t registered_copies = 0;  // to or from registered host memory
  // Calls that wait for all running work, and those of them that found a graph running.
  int64_t waiting_calls = 0;
  int64_t stalled_calls = 0;
  // Calls that wait for a stream or an event, and those that would spin for a graph's whole run.
  int64_t waits = 0;
  int64_t spinning_waits = 0;
  int64_t unmaps = 0;  // how often the memory pool has shrunk
  // Of the kernels that have run.
  int64_t most_blocks = 0;
  int64_t most_threads = 0;
  // What is alive now. Registered memory counts as pinned.
  int64_t allocations = 0;
  int64_t device_bytes = 0;
  int64_t pool_bytes = 0;  // in use or not
  int64_t pinned_bytes = 0;
  int64_t modules = 0;
  int64_t graphs = 0;
  int64_t executables = 0;
  int64_t streams = 0;  // and events
};

// A line of "name value" for each member. The length does not depend on the values.
std::string FormatStats(const Stats& stats);

// The file is up to date whenever no driver call is under way.
absl::StatusOr<Stats> ReadStats(const std::string& path);

}  // namespace reprise::sim
