// Streams one replay's samples without ever making it wait.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "server/runtime/samples.h"
#include "server/session/event_sink.h"

namespace reprise {

// Samples wait in a bounded queue, which drops the oldest. Until Finish has returned, nothing else
// may send on the sink.
class ProgressStream {
 public:
  ProgressStream(const Plan& plan, EventSink& sink, uint64_t sequence)
      : plan_(plan), sink_(sink), sequence_(sequence) {}

  void Push(SampleLog log);
  // Starts a thread that sends what is pushed. A replay of one time slice never needs it.
  void SendInBackground();
  // Sends the rest, and returns how many samples were dropped in all. Must be called.
  int64_t Finish();

 private:
  // Returns when the queue is empty.
  void Drain(std::unique_lock<std::mutex>& lock);

  const Plan& plan_;
  EventSink& sink_;
  const uint64_t sequence_;
  std::mutex mutex_;
  std::condition_variable changed_;
  // Guarded by mutex_.
  std::deque<SampleLog> queue_;
  size_t words_ = 0;
  int64_t gap_ = 0;  // dropped just before the queue's first sample
  int64_t dropped_ = 0;
  bool finishing_ = false;

  std::thread sender_;
};

}  // namespace reprise
