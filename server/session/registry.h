// A daemon's sessions: opens, finds and ends them.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "proto/service.pb.h"
#include "server/session/connection.h"
#include "server/session/saved/shelf.h"

namespace reprise {

// Whom the transport has found at the other end.
struct Caller {
  // Such as "uid 1000". Each has its own names for sessions, and can reach no other's.
  std::string identity;
  bool local = false;  // on a Unix socket
};

// Thread-safe. No call but Serve waits for a session's work, though Destroy waits for its worker
// to exit or be killed.
class Registry {
 public:
  // `state_folder` is that of its Shelf.
  Registry(Environment& environment, std::string state_folder);

  // Runs one stream, until `receive` returns false. Fails only if there are too many streams.
  absl::Status Serve(const Caller& caller, const std::function<bool(v1::Command&)>& receive,
                     EventSink& sink);
  // The file for a stream's shared memory. With an empty id, an empty file.
  absl::StatusOr<Descriptor> ShareMemory(const Caller& caller, std::string_view session_id);

  absl::Status Cancel(const Caller& caller, const v1::CancelRequest& request,
                      v1::CancelResponse& response);
  absl::Status Destroy(const Caller& caller, const std::string& name);
  v1::ListResponse List(const Caller& caller);
  v1::GetStatusResponse GetStatus(const Caller& caller);

  // Waits until no stream is open, or none has had a command for `quiet`, or `give_up` holds.
  void AwaitQuiet(std::chrono::milliseconds quiet, const std::function<bool()>& give_up);

  // Once the daemon is stopping: saves and ends each named session. It logs those that it cannot
  // save, or has not saved by `deadline`.
  void SaveNamedSessions(std::chrono::steady_clock::time_point deadline);

 private:
  using Key = std::pair<std::string, std::string>;  // an identity, and a name

  absl::StatusOr<std::shared_ptr<Session>> Open(const Caller& caller, const v1::Open& open,
                                                EventSink& sink);
  absl::StatusOr<std::shared_ptr<Session>> NewSession(const Caller& caller, const v1::Open& open,
                                                      EventSink& sink);
  // Brings it back, if it is on the shelf.
  absl::Status Unshelve(const Caller& caller, const std::string& name, EventSink& sink);
  // The end of a stream. `made` says that it asked for the session to be made.
  void Leave(const std::string& id, Session& session, bool broke_off, bool made);
  absl::StatusOr<Connection*> Find(const Caller& caller, std::string_view session_id)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Ends the named sessions that have had no stream for the length of SessionOptions::lease.
  void ExpireNamedSessions(const std::stop_token& stop);

  Environment& environment_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Quota sessions_;
  Quota streams_;
  const Shelf shelf_;
  absl::Mutex mutex_;
  std::set<Key> unshelving_ ABSL_GUARDED_BY(mutex_);
  std::map<Key, std::shared_ptr<Session>> named_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Connection*, std::less<>> connections_ ABSL_GUARDED_BY(mutex_);
  std::jthread expirer_;
};

}  // namespace reprise
