// Connections to a daemon's Unix socket.
#pragma once

#include <string>

namespace reprise::client {

// Returns a descriptor, on which sending and receiving give up after 5 s. Throws Error. The user
// has not chosen the default socket, so there the daemon must be the user's own.
int ConnectLocally(const std::string& path);

}  // namespace reprise::client
