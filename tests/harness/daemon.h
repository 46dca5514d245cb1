// Real daemons for tests.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <reprise/reprise.hpp>
#include <string>
#include <vector>

#include "client/connection/private_daemon.h"

namespace reprise::test {

// What a client can do with a daemon that listens at an address, however that was started.
class ListeningDaemon {
 public:
  const std::string& address() const { return address_; }

  // Opens a session on it, whatever address the options have.
  Session Open(SessionOptions options = {}) const;

  DaemonStatus Status() const { return GetStatus(address()); }

  // Waits until that many replays are running. False if it takes a minute.
  [[nodiscard]] bool Runs(int64_t replays) const;

  // The command that gives it `arguments` through the CLI.
  std::vector<std::string> Cli(std::vector<std::string> arguments) const;

 protected:
  std::string address_;
};

// The daemon under test, on a fresh socket. It is gone with the object, or with the test's process.
class Daemon : public ListeningDaemon {
 public:
  // Returns once it listens; throws if it does not start. `flags` are such as {"--slice", "0s"} or
  // {"--fuse=false"}. Without "--cache-dir" among them it uses CacheFolder().
  explicit Daemon(std::vector<std::string> flags = {});

  std::filesystem::path socket() const { return address().substr(address().find(':') + 1); }
  pid_t pid() const { return process_->pid(); }

  // Ends it as a crash would, and returns once it is dead.
  void Kill() const;

 private:
  std::unique_ptr<client::PrivateDaemon> process_;
};

// The host memory that a process holds now.
int64_t ResidentBytes(pid_t pid);

// A daemon without extra flags, started on first use, for the tests that do not harm or measure it.
Daemon& SharedDaemon();

}  // namespace reprise::test
