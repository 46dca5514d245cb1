// Real daemons for tests.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <reprise/reprise.hpp>
#include <string>
#include <vector>

#include "client/private_daemon.h"

namespace reprise::test {

// The daemon under test, on a fresh socket. It is gone with the object, or with the test's process.
class Daemon {
 public:
  // Returns once it listens; throws if it does not start. `flags` are such as {"--slice", "0s"} or
  // {"--fuse=false"}. Without "--cache-dir" among them it uses CacheFolder().
  explicit Daemon(std::vector<std::string> flags = {});

  const std::string& address() const { return process_->address(); }
  pid_t pid() const { return process_->pid(); }

  // Opens a session on it, whatever address the options have.
  Session Open(SessionOptions options = {}) const;

  DaemonStatus Status() const { return GetStatus(address()); }

  // The host memory that it holds now.
  int64_t ResidentBytes() const;

  // Ends it as a crash would, and returns once it is dead.
  void Kill() const;

 private:
  std::unique_ptr<client::PrivateDaemon> process_;
};

// A daemon without extra flags, started on first use, for the tests that do not harm or measure it.
Daemon& SharedDaemon();

}  // namespace reprise::test
