// A daemon that belongs to one client.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace reprise::client {

// The path of `reprised`: $REPRISE_DAEMON, else the first that exists beside the running program,
// in ../bin beside this library, in Bazel's output tree, or on PATH. Throws Error if there is none.
std::string FindDaemon();

// A child process that listens on a socket in a fresh folder which only this user can enter.
//
// It has a process group of its own, so that Ctrl-C reaches the client alone. Its standard input is
// a pipe held here, and it exits when that closes, so it cannot outlive the client.
class PrivateDaemon {
 public:
  // Returns once the daemon listens. Throws Error if it exits first.
  PrivateDaemon(const std::string& program, const std::vector<std::string>& flags);
  PrivateDaemon(const PrivateDaemon&) = delete;
  PrivateDaemon& operator=(const PrivateDaemon&) = delete;
  // Returns once the process and its folder are gone.
  ~PrivateDaemon();

  const std::string& address() const { return address_; }
  pid_t pid() const { return pid_; }

 private:
  void Spawn(const std::string& program, const std::vector<std::string>& flags);
  bool AwaitReady() const;
  // Undoes whatever has been set up, and returns the wait status of the process.
  int Stop();

  std::string folder_;
  std::string address_;
  pid_t pid_ = 0;
  int input_ = -1;   // Our end of its standard input.
  int output_ = -1;  // Our end of its standard output.
};

}  // namespace reprise::client
