// How a daemon learns that it must end, and ends.
#pragma once

#include <chrono>

#include "server/base/file.h"
#include "server/session/lifecycle.h"
#include "server/session/registry.h"

namespace reprise {

// Tells systemd, if $NOTIFY_SOCKET is set. `state` is such as "READY=1".
void NotifySupervisor(std::string_view state);

class Shutdown {
 public:
  // Before any thread starts, since all must inherit its blocking of SIGINT, SIGTERM and SIGHUP. A
  // private daemon also ends when its standard input does, or its parent.
  explicit Shutdown(bool is_private);

  // Waits for a signal, a fault or the end of the client. After a signal it lets clients work for
  // up to `grace`, or until a second signal. Then it cancels their replays, lets the results go
  // out, and saves the named sessions. If the process is still there 5 s after the grace, and after
  // any saving within `save_time`, it exits with the proper status.
  void Await(Lifecycle& lifecycle, Registry& registry, std::chrono::nanoseconds grace,
             std::chrono::nanoseconds save_time) const;

 private:
  // 0 if none is pending.
  int TakeSignal() const;
  bool ClientIsGone() const;

  const bool is_private_;
  Descriptor signals_;
  Descriptor parent_;
};

}  // namespace reprise
