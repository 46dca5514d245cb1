// The daemon's end of one stream's shared memory.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "proto/window.h"
#include "server/base/file.h"
#include "server/session/session.h"

namespace reprise {

// The client can change its bytes at any time, so they are only ever copied, never examined.
class SharedMemory {
 public:
  // Makes the file, of a size that nobody can change. Any thread may call it; only one succeeds.
  // It is charged to the daemon, and all streams together get at most an eighth of its memory.
  absl::StatusOr<Descriptor> Create(Environment& environment);

  // Null until then.
  Window* window() const { return made_; }
  // The same, to move `bytes` through. It is pinned once that pays. The caller holds the turn.
  Window* Use(Session& session, uint64_t bytes);

 private:
  std::mutex mutex_;
  // Written under mutex_, before made_. The pin takes the place of the charge.
  HostCharge place_, charge_;
  std::unique_ptr<Window> window_;  // written under mutex_
  std::atomic<Window*> made_ = nullptr;
  uint64_t moved_ = 0;  // up to kWindowBytes
  HostCharge pin_;
};

}  // namespace reprise
