// Streams one replay's samples without ever making it wait.
#pragma once

#include <atomic>
#include <deque>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/runtime/samples.h"
#include "server/session/event_sink.h"

namespace reprise {

// Samples wait in a bounded queue, which drops the oldest. Until Flush or Finish has returned,
// nothing else may send on the sink.
class ProgressStream {
 public:
  ProgressStream(const Plan& plan, EventSink& sink, uint64_t sequence)
      : plan_(plan), sink_(sink), sequence_(sequence) {}

  void Push(SampleLog log);
  // Starts a thread that sends what is pushed. A replay of one time slice never needs it.
  void SendInBackground();
  // Sends all that has been pushed, and leaves the sink free until the next SendInBackground.
  void Flush();
  // Sends the rest, and returns how many samples were dropped in all. Must be called.
  int64_t Finish();
  // Of all monitors, so far.
  int64_t values_sent() const { return values_sent_; }

 private:
  // Returns when the queue is empty.
  void Drain() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Plan& plan_;
  EventSink& sink_;
  const uint64_t sequence_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::deque<SampleLog> queue_ ABSL_GUARDED_BY(mutex_);
  size_t words_ ABSL_GUARDED_BY(mutex_) = 0;
  int64_t gap_ ABSL_GUARDED_BY(mutex_) = 0;  // dropped just before the queue's first sample
  int64_t dropped_ ABSL_GUARDED_BY(mutex_) = 0;
  bool finishing_ ABSL_GUARDED_BY(mutex_) = false;

  std::atomic<int64_t> values_sent_ = 0;
  std::thread sender_;
};

}  // namespace reprise
