// Unix sockets in gRPC's addresses.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/base/status.h"

namespace reprise {

// The path in "unix:path" or "unix:///path".
std::optional<std::string> SocketPath(std::string_view address);

// gRPC replaces whatever socket it finds, so this must first show that nobody answers there.
absl::Status RequireUnusedSocket(const std::string& path);

}  // namespace reprise
