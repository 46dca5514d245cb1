// The events of one command, on their way to its client.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <thread>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/base/status.h"
#include "server/session/event_sink.h"

namespace reprise {

// Small events travel inside the next message, so a time step is answered with one.
//
// Other clients wait for a named session's lock, so there a thread does the writing, from a short
// queue. While the command stands in another's way the queue grows instead of making it wait. If it
// is then full and the client has stalled, the command fails.
class Outbox : public EventSink {
 public:
  // `in_the_way` is called from any thread. It is empty if no other stream can join the session.
  Outbox(EventSink& client, std::function<bool()> in_the_way)
      : client_(client), in_the_way_(std::move(in_the_way)) {}

  // The client reads Event.earlier.
  void UseBatches() { batches_ = true; }

  bool Send(const v1::Event& event) override;
  bool SendSoon(const v1::Event& event) override;
  bool ClientIsGone() const override { return client_.ClientIsGone(); }

  // The failure of a command whose events did not fit. It is given once.
  absl::Status TakeOverflow();
  // Sends all that is left, and then the reply. Must follow any event, without the session lock.
  void Finish(v1::Event& reply);

 private:
  using Clock = std::chrono::steady_clock;

  bool Dispatch(const v1::Event& event);
  void Write();

  EventSink& client_;
  const std::function<bool()> in_the_way_;
  bool batches_ = false;
  google::protobuf::RepeatedPtrField<v1::Event> held_;
  size_t held_bytes_ = 0;

  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::deque<v1::Event> queue_ ABSL_GUARDED_BY(mutex_);
  size_t queued_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  Clock::time_point last_written_ ABSL_GUARDED_BY(mutex_);
  bool finishing_ ABSL_GUARDED_BY(mutex_) = false;
  bool broken_ ABSL_GUARDED_BY(mutex_) = false;
  bool overflowed_ ABSL_GUARDED_BY(mutex_) = false;

  std::thread writer_;
};

}  // namespace reprise
