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
inline namespace cxx4 {

// Mutual TLS, for addresses other than Unix sockets. Files are PEM. What is empty comes from
// $REPRISE_TLS_CERT, $REPRISE_TLS_KEY, $REPRISE_TLS_CA or $REPRISE_TLS_SERVER_NAME.
struct TlsOptions {
  std::string cert{};         // The file of the client's certificate chain.
  std::string key{};          // The file of its private key.
  std::string ca{};           // The file of the authorities that may vouch for the daemon.
  std::string server_name{};  // The name in the daemon's certificate, if the address has another.
};

namespace detail {

inline reprise_tls_options ToC(const TlsOptions& tls) {
  return {sizeof(reprise_tls_options), tls.cert.c_str(), tls.key.c_str(), tls.ca.c_str(),
          tls.server_name.c_str()};
}

}  // namespace detail

// One daemon, and what it takes to reach it.
struct Endpoint {
  std::string address;
  TlsOptions tls;
};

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
  std::string address;
  std::string transport;  // How this client's large arrays would go: "shared_memory" or "stream".
  int64_t shared_bytes = 0;    // Arrays that all its clients have moved through shared memory,
  int64_t streamed_bytes = 0;  // and through streams.
  bool draining = false;       // It is shutting down, and opens no more sessions.
};

struct NamedSession {
  std::string name;
  std::string graph;  // The name of its newest executable's graph.
  bool running = false;
  int64_t replays = 0;
  int64_t device_bytes = 0;
  double idle_seconds = 0;
};

// The daemons that an address stands for: one for each item between commas, and for each IP address
// of a name that has several.
inline std::vector<Endpoint> ResolveDaemons(const std::string& address = {},
                                            const TlsOptions& tls = {}) {
  const reprise_tls_options given = detail::ToC(tls);
  detail::Record<reprise_endpoint_list> list;
  detail::Check(reprise_daemon_resolve(address.c_str(), &given, list.out()));
  std::vector<Endpoint> endpoints;
  endpoints.reserve(list->count);
  for (size_t i = 0; i < list->count; ++i) {
    const reprise_endpoint& each = *list->endpoints[i];
    endpoints.push_back({each.address, {tls.cert, tls.key, tls.ca, each.server_name}});
  }
  return endpoints;
}

// Of several daemons: the one where a session would open.
inline DaemonStatus GetStatus(const std::string& address = {}, const TlsOptions& tls = {}) {
  const reprise_tls_options given = detail::ToC(tls);
  detail::Record<reprise_daemon_status> status;
  detail::Check(reprise_daemon_get_status_tls(address.c_str(), &given, status.out()));
  return {status->version,        status->backend,
          status->device,         status->uptime_seconds,
          status->sessions,       status->running_replays,
          status->device_bytes,   status->device_capacity_bytes,
          status->compilations,   status->address,
          status->transport,      status->shared_bytes,
          status->streamed_bytes, status->draining != 0};
}

// The caller's own, on all daemons that answer.
inline std::vector<NamedSession> ListSessions(const std::string& address = {},
                                              const TlsOptions& tls = {}) {
  const reprise_tls_options given = detail::ToC(tls);
  detail::Record<reprise_session_list> list;
  detail::Check(reprise_daemon_list_sessions_tls(address.c_str(), &given, list.out()));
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
inline bool CancelReplay(const std::string& name, const std::string& address = {},
                         const TlsOptions& tls = {}) {
  const reprise_tls_options given = detail::ToC(tls);
  int32_t was_running = 0;
  detail::Check(reprise_daemon_cancel_tls(address.c_str(), &given, name.c_str(), &was_running));
  return was_running != 0;
}

// Ends a named session, cancelling its replay.
inline void DestroySession(const std::string& name, const std::string& address = {},
                           const TlsOptions& tls = {}) {
  const reprise_tls_options given = detail::ToC(tls);
  detail::Check(reprise_daemon_destroy_session_tls(address.c_str(), &given, name.c_str()));
}

}  // namespace cxx4
}  // namespace reprise
