// Looks at running replays from outside, so that even one that never reaches a check can be ended.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace reprise {

// A longer gap between two looks means that the daemon was suspended, as by a batch system.
inline constexpr std::chrono::milliseconds kLongestLookGap(250);

// Thread-safe. Its thread sleeps while nothing is watched.
class Watchdog {
 public:
  using Ticket = std::list<std::function<void()>>::iterator;

  Watchdog() : thread_([this] { Run(); }) {}
  ~Watchdog();

  // Calls `look` about every 50 ms, with no lock held. Once Unwatch has returned, no call is under
  // way.
  Ticket Watch(std::function<void()> look);
  void Unwatch(Ticket ticket);

 private:
  void Run();

  absl::Mutex mutex_;
  absl::CondVar wake_;
  absl::CondVar looked_;
  // The newest first, so that a round ends.
  std::list<std::function<void()>> looks_ ABSL_GUARDED_BY(mutex_);
  const std::function<void()>* looking_ ABSL_GUARDED_BY(mutex_) = nullptr;
  bool parked_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::jthread thread_;
};

}  // namespace reprise
