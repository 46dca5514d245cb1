// A simulated hardware queue, which one or more streams feed: a line of work and the thread that
// runs it.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace reprise::sim {

// Work starts when someone waits for it, or else after a delay, so that a caller who forgets to
// wait sees stale data. Thread-safe.
class Stream {
 public:
  // Counts the pieces of work given to one stream, from 1.
  using Ticket = uint64_t;

  Stream() = default;
  // Finishes the queued work.
  ~Stream();

  Ticket Enqueue(std::function<void()> work);
  // The ticket of the newest work.
  Ticket last() const;
  // Returns once that work and all before it is done.
  void Wait(Ticket ticket);
  // Whether it is. If not, it starts without more delay.
  bool Poll(Ticket ticket);

  std::atomic<int> launches = 0;  // of graphs, that have not ended

 private:
  void Serve();

  mutable absl::Mutex mutex_;
  absl::CondVar work_wanted_;
  absl::CondVar work_done_;
  std::deque<std::function<void()>> queue_ ABSL_GUARDED_BY(mutex_);
  Ticket enqueued_ ABSL_GUARDED_BY(mutex_) = 0;
  // The work up to here is to run without more delay.
  Ticket wanted_ ABSL_GUARDED_BY(mutex_) = 0;
  Ticket done_ ABSL_GUARDED_BY(mutex_) = 0;
  bool asleep_ ABSL_GUARDED_BY(mutex_) = false;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;  // starts with the first work
};

}  // namespace reprise::sim
