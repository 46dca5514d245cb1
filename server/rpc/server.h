// The gRPC face of the daemon: where it listens, and how it knows who calls.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/rpc/socket.h"
#include "server/session/health.h"
#include "server/session/registry.h"

namespace reprise {

struct ServerOptions {
  // For the Reprise service, health and reflection.
  std::vector<std::string> addresses;
  // For health alone, in plain text; empty for none.
  std::string health_address;
  SocketAccess socket;
  // An address that is no Unix socket needs these three PEM files, or `insecure`.
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  bool insecure = false;
  // How often a silent client is pinged; it has one and a half times as long to answer. 0 is never.
  // If it is not set, only the client's kernel has to answer, and only on TCP.
  std::optional<std::chrono::nanoseconds> keepalive;
};

// Refuses an address that anyone could use, unless that is asked for.
absl::Status CheckAccess(const ServerOptions& options);

// Serves until it is destroyed, which cancels the calls under way and waits for them.
class Server {
 public:
  // The options have passed CheckAccess.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options,
                                                       Registry& registry, Health& health);
  virtual ~Server() = default;
};

}  // namespace reprise
