// A daemon's sessions: opens, finds and ends them.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "proto/service.pb.h"
#include "server/session/connection.h"

namespace reprise {

// Thread-safe. No call but Serve waits for a session's work, though Destroy waits for its worker
// to exit or be killed.
class Registry {
 public:
  explicit Registry(Environment& environment) : environment_(environment) {}

  // Runs one stream, until `receive` returns false.
  void Serve(const std::function<bool(v1::Command&)>& receive, EventSink& sink);

  absl::Status Cancel(const v1::CancelRequest& request, v1::CancelResponse& response);
  absl::Status Destroy(const std::string& name);
  void List(v1::ListResponse& response);
  void GetStatus(v1::GetStatusResponse& response);

 private:
  absl::StatusOr<std::shared_ptr<Session>> Open(const v1::Open& open, EventSink& sink);
  absl::StatusOr<std::shared_ptr<Session>> NewSession(const v1::Open& open, EventSink& sink);

  Environment& environment_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Session>, std::less<>> named_;  // guarded by mutex_
  std::map<std::string, Connection*, std::less<>> connections_;         // guarded by mutex_
};

}  // namespace reprise
