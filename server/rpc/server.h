// The gRPC face of the daemon: the Reprise service, health and reflection. It holds no logic.
#pragma once

#include <memory>
#include <string>

#include "server/session/registry.h"

namespace reprise {

// Serves until it is destroyed, which cancels the calls under way and waits for them.
class Server {
 public:
  // A Unix socket gets mode 0600, and one that another daemon answers on is refused.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       Registry& registry);
  virtual ~Server() = default;
};

}  // namespace reprise
