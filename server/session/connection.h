// One stream of commands into a session.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "server/session/event_sink.h"
#include "server/session/session.h"

namespace reprise {

// Runs commands in order, on the caller's thread. The queue is the stream itself, which flow
// control bounds.
class Connection {
 public:
  // `sink` is used only within Greet and Handle.
  Connection(std::string id, std::shared_ptr<Session> session, EventSink& sink)
      : id_(std::move(id)), session_(std::move(session)), sink_(sink) {}

  const std::string& id() const { return id_; }
  const std::shared_ptr<Session>& session() const { return session_; }

  // Answers Open, and then every other command.
  void Greet(const v1::Command& open);
  void Handle(const v1::Command& command);

  // Any thread may call these. `sequence` is a Replay's, running or still queued, or 0 for the one
  // that is running. Returns whether it was running.
  bool Cancel(uint64_t sequence);
  bool running() const {
    return running_ != 0 && !(session_->worker && session_->worker->ReplayHasEnded());
  }

 private:
  absl::Status Execute(const v1::Command& command, v1::Reply& reply);
  absl::Status Replay(uint64_t sequence, const v1::Replay& command, v1::Result& result);
  // Has the session's worker run the command.
  absl::Status Forward(const v1::Command& command, v1::Reply& reply);
  void EndReplay(uint64_t sequence);
  Demand DemandFor(uint64_t sequence);
  void UpdateSummary();

  const std::string id_;
  const std::shared_ptr<Session> session_;
  EventSink& sink_;
  absl::Status deferred_;  // the failure of a command that did not wait
  std::atomic<uint64_t> running_ = 0;
  std::mutex mutex_;
  std::set<uint64_t> cancelled_;  // guarded by mutex_
};

// The answer to a command that failed.
v1::Event ErrorEvent(uint64_t sequence, const absl::Status& status);

}  // namespace reprise
