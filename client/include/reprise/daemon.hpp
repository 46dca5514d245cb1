// Questions and orders to a daemon that need no session, and never queue behind one.
//
// An empty address stands for $REPRISE_SERVER, else the address `reprised` listens on by default.
#pragma once

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <reprise/error.hpp>
#include <reprise/handle.hpp>
#include <string>
#include <vector>

namespace reprise {
inline namespace cxx1 {

struct DaemonStatus {
  std::string version;
  std::string backend;  // "cuda" or "cpu".
  std::string device;
  double uptime_seconds = 0;
  int64_t sessions = 0;
  int64_t running_replays = 0;
  int64_t device_bytes = 0;  // Held by buffers and executables now.
  int64_t device_capacity_bytes = 0;
  int64_t compilations = 0;  // Runs of a compiler; a hit in the code cache is none.
};

struct NamedSession {
  std::string name;
  std::string graph;  // The name of its newest executable's graph.
  bool running = false;
  int64_t replays = 0;
  int64_t device_bytes = 0;
  double idle_seconds = 0;
};

inline DaemonStatus GetStatus(const std::string& address = {}) {
  detail::Record<reprise_daemon_status> status;
  detail::Check(reprise_daemon_get_status(address.c_str(), status.out()));
  return {status->version,      status->backend,
          status->device,       status->uptime_seconds,
          status->sessions,     status->running_replays,
          status->device_bytes, status->device_capacity_bytes,
          status->compilations};
}

inline std::vector<NamedSession> ListSessions(const std::string& address = {}) {
  detail::Record<reprise_session_list> list;
  detail::Check(reprise_daemon_list_sessions(address.c_str(), list.out()));
  std::vector<NamedSession> sessions;
  sessions.reserve(list->count);
  for (size_t i = 0; i < list->count; ++i) {
    const reprise_named_session& each = *list->sessions[i];
    sessions.push_back({each.name, each.graph, each.running != 0, each.replays, each.device_bytes,
                        each.idle_seconds});
  }
  return sessions;
}

// Cancels the replay that is running in a named session, and tells whether there was one.
inline bool CancelReplay(const std::string& name, const std::string& address = {}) {
  int32_t was_running = 0;
  detail::Check(reprise_daemon_cancel(address.c_str(), name.c_str(), &was_running));
  return was_running != 0;
}

// Ends a named session, cancelling its replay.
inline void DestroySession(const std::string& name, const std::string& address = {}) {
  detail::Check(reprise_daemon_destroy_session(address.c_str(), name.c_str()));
}

}  // namespace cxx1
}  // namespace reprise
