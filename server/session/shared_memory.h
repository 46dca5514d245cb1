// The daemon's end of one stream's shared memory.
#pragma once

#include <atomic>
#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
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
  // The same, to move `bytes` through. It is pinned once that pays.
  Window* Use(Session& session, uint64_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);

 private:
  absl::Mutex mutex_;
  HostCharge place_ ABSL_GUARDED_BY(mutex_);
  HostCharge charge_ ABSL_GUARDED_BY(mutex_);  // until the pin takes its place
  std::unique_ptr<Window> window_ ABSL_GUARDED_BY(mutex_);
  std::atomic<Window*> made_ = nullptr;
  uint64_t moved_ = 0;  // up to kWindowBytes
  HostCharge pin_;
};

}  // namespace reprise
