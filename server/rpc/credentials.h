// Mutual TLS, from files that may be renewed while the daemon runs.
#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>
#include <string>

#include "server/base/status.h"

namespace reprise {

// The three PEM files are checked now, and read again every second while the result lives. New
// connections get the last set that was sound; those that are open stay so.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> WatchedCredentials(
    const std::string& cert, const std::string& key, const std::string& client_ca);

}  // namespace reprise
