// Answers health checks by asking the device.
#pragma once

#include <cstdint>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/backend.h"
#include "server/session/lifecycle.h"

namespace reprise {

// Thread-safe. The device is asked only when a check comes, and on a thread of its own, since a
// driver can hang.
class Health {
 public:
  Health(Backend& backend, const Lifecycle& lifecycle)
      : backend_(backend), lifecycle_(lifecycle), thread_([this] { Run(); }) {}
  ~Health();

  // Whether the device answers within 3 s.
  bool Alive();
  // And whether a session would be opened.
  bool Ready() { return !lifecycle_.draining() && Alive(); }

 private:
  void Run();

  Backend& backend_;
  const Lifecycle& lifecycle_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  // Checks that come together share a probe.
  uint64_t asked_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t answered_ ABSL_GUARDED_BY(mutex_) = 0;
  bool alive_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::jthread thread_;
};

}  // namespace reprise
