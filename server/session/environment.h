// What all of a daemon's sessions share.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "server/backend/backend.h"
#include "server/backend/cache/code_cache.h"
#include "server/backend/ledger.h"
#include "server/observe/metrics.h"
#include "server/session/lifecycle.h"
#include "server/session/watchdog.h"
#include "server/session/worker.h"

namespace reprise {

// A limit of time or of bytes that is 0 is none.
struct SessionOptions {
  std::chrono::nanoseconds time_slice = std::chrono::milliseconds(5);
  bool fuse = true;
  bool repack = true;
  Tuning tuning = Tuning::kLarge;
  bool wide_indices = false;
  bool shared_memory = true;
  std::chrono::nanoseconds max_pass = std::chrono::seconds(10);
  // Otherwise `max_pass` counts only the time for which others wait for the pass to end.
  bool limit_every_pass = false;
  // How long a named session may go without a stream. It is no Quota::Lease.
  std::chrono::nanoseconds lease = std::chrono::hours(24);
  int max_sessions = 4096;
  // Of each session.
  int64_t max_bytes = 0;
  int max_buffers = 65536;
  int max_graphs = 4096;
  int max_executables = 4096;
  int max_modules = 4096;
  int64_t max_description_bytes = int64_t{256} << 20;
};

struct Environment {
  Backend& backend;
  Ledger& ledger;
  const CodeCache& cache;
  Metrics& metrics;
  const Lifecycle& lifecycle;
  const SessionOptions options;
  // Where sessions that are opened for kernels live. Null if there may be none.
  Workers* const workers = nullptr;
  // This process holds one such session and nothing else, so it may run `kernel` nodes.
  const bool is_worker = false;
  Watchdog watchdog = {};
  // One count for all sessions, so that another session's handle is never a valid one.
  std::atomic<uint64_t> last_handle = 0;
  // Streams that have shared memory.
  std::atomic<int64_t> windows = 0;
  // Arrays that clients have written and read.
  std::atomic<int64_t> shared_bytes = 0;
  std::atomic<int64_t> streamed_bytes = 0;
};

}  // namespace reprise
