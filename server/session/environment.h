// What all of a daemon's sessions share.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "server/backend/backend.h"
#include "server/backend/code_cache.h"
#include "server/session/watchdog.h"
#include "server/session/worker.h"

namespace reprise {

struct SessionOptions {
  std::chrono::nanoseconds slice = std::chrono::milliseconds(5);
  bool fuse = true;
  bool wide_indices = false;
};

struct Environment {
  Backend& backend;
  const CodeCache& cache;
  const SessionOptions options;
  // Where sessions that are opened for kernels live. Null if there may be none.
  Workers* const workers = nullptr;
  // This process holds one such session and nothing else, so it may run `kernel` nodes.
  const bool is_worker = false;
  Watchdog watchdog = {};
  // One count for all sessions, so that another session's handle is never a valid one.
  std::atomic<uint64_t> last_handle = 0;
};

}  // namespace reprise
