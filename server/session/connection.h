// One stream of commands into a session.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/session/line.h"
#include "server/session/outbox.h"
#include "server/session/sender.h"
#include "server/session/session.h"
#include "server/session/shared_memory.h"

namespace reprise {

// Runs commands in order, on the caller's thread. The queue is the stream itself, which flow
// control bounds.
class Connection {
 public:
  // `client` is used only within Greet and Handle. With an empty `id` it is the daemon itself. A
  // `visitor` is used only by the holder of the session lock.
  Connection(std::string id, std::shared_ptr<Session> session, EventSink& client,
             bool visitor = false);

  const std::shared_ptr<Session>& session() const { return session_; }

  // Answers Open, and then every other message, which it leaves unspecified. A `local` client is
  // offered shared memory.
  void Greet(const v1::Command& open, bool local);
  void Handle(v1::Command& message);

  Line& line() { return line_; }

  // Any thread may call the rest. `sequence` is a Replay's, running or still queued, or 0 for the
  // one that is running. Returns whether it was running.
  bool Cancel(uint64_t sequence);
  absl::StatusOr<Descriptor> ShareMemory() { return memory_.Create(session_->environment); }
  bool running() const {
    return running_ != 0 && !(session_->worker && session_->worker->ReplayHasEnded());
  }
  // Rises as Handle begins and as it ends, so it is odd in between.
  uint64_t activity() const { return activity_; }

 private:
  void Run(const v1::Command& command);
  // Has `work` run with the session lock, or in a replay's pause. False if it gives up first.
  bool WithSession(const v1::Command& command, const std::function<bool()>& give_up,
                   const std::function<void()>& work);
  // Gets the session, and counts the outcome.
  absl::Status RunLocked(const v1::Command& command, v1::Reply& reply);
  absl::Status RunHeld(const v1::Command& command, v1::Reply& reply)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(session_->lock);
  absl::Status Execute(const v1::Command& command, v1::Reply& reply)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(session_->lock);
  absl::Status Replay(const v1::Command& command, const Sender& sender, v1::Result& result)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(session_->lock);
  // Has the session's worker run the command.
  absl::Status Forward(const v1::Command& command, v1::Reply& reply)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(session_->lock);
  void EndReplay(uint64_t sequence);
  bool IsCancelled(uint64_t sequence);
  Demand DemandFor(const v1::Command& command);

  const std::string id_;
  const std::shared_ptr<Session> session_;
  Line line_;
  std::atomic<bool> visitor_;
  SharedMemory memory_;
  absl::Status deferred_;  // the failure of a command that did not wait
  std::atomic<uint64_t> running_ = 0;
  std::atomic<uint64_t> activity_ = 0;
  absl::Mutex mutex_;
  std::set<uint64_t> cancelled_ ABSL_GUARDED_BY(mutex_);
  Outbox outbox_;
};

}  // namespace reprise
