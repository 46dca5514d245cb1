// What all of a daemon's sessions share.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "server/backend/backend.h"
#include "server/backend/code_cache.h"
#include "server/session/watchdog.h"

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
  Watchdog watchdog = {};
  // One count for all sessions, so that another session's handle is never a valid one.
  std::atomic<uint64_t> last_handle = 0;
};

}  // namespace reprise
