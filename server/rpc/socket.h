// A Unix socket that the daemon listens on.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "server/base/file.h"

namespace reprise {

// Who may connect.
struct SocketAccess {
  mode_t mode = 0600;
  std::string group;  // a name or a number; empty leaves the daemon's own
};

// It does not block. Its file goes with it, unless that has been replaced.
class ListeningSocket {
 public:
  // Replaces a socket that refuses connections, and nothing else. The default socket's folder is
  // made if need be, and must be this user's alone.
  static absl::StatusOr<std::unique_ptr<ListeningSocket>> Bind(const std::string& path,
                                                               const SocketAccess& access);
  ~ListeningSocket();

  int get() const { return socket_.get(); }

 private:
  Descriptor socket_;
  std::string path_;
  ino_t inode_ = 0;
};

}  // namespace reprise
