// Finds the TCP clients whose machines have vanished.
#pragma once

#include <thread>

namespace reprise {

// Shuts down each TCP connection of this process whose peer's kernel has not answered for 20 s.
// That kernel also answers for a client that is stopped, as in a debugger, where gRPC's pings
// would go unanswered. TCP_USER_TIMEOUT would not do either: it also ends a connection whose peer
// answers, but does not read.
std::jthread WatchTcpPeers();

}  // namespace reprise
