// What tests of a daemon as a service need: lasting daemons, ports, a proxy and certificates.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "os/scoped_folder.h"
#include "tests/harness/harness.h"

namespace reprise::test {

// Adds 1 to "x" in each of `passes` passes. Its one compilation serves all these tests.
inline constexpr char kCounter[] = R"(
  params { name: "passes" i64: 3 }
  buffers { name: "x" }
  nodes { loop {
    nodes { compute: "x += 1" } max_iterations: "passes" monitors { name: "x" value: "x" } } })";

// Its one pass outlasts any test, unless `terms` is lowered.
inline constexpr char kLongPass[] = R"txt(
  params { name: "terms" i64: 1000000000000000 }
  buffers { name: "total" }
  nodes { compute: "total = sum(sqrt(f64(k) * k) for k in range(terms))" })txt";

// A fresh folder whose path is short enough for a socket's.
class SocketFolder {
 public:
  SocketFolder();

  std::string Path(const std::string& name) const { return folder_.path().string() + "/" + name; }

 private:
  os::ScopedFolder folder_{"reprise-test", "/tmp"};
};

// A daemon as an operator runs it: not private. It listens on a Unix socket, and as `flags` say.
class LastingDaemon : public ListeningDaemon {
 public:
  // Returns once it has told its supervisor that it is ready.
  explicit LastingDaemon(const std::vector<std::string>& flags = {}, Environment environment = {},
                         const std::string& program = DaemonPath());
  LastingDaemon(const LastingDaemon&) = delete;
  LastingDaemon& operator=(const LastingDaemon&) = delete;
  ~LastingDaemon();

  std::string socket() const { return folder_.Path("s"); }
  Process& process() { return *process_; }
  // Waits for its next message to the supervisor.
  std::string Notification() const;

 private:
  SocketFolder folder_;
  int supervisor_;
  std::optional<Process> process_;
};

// "127.0.0.1:PORT", where nothing listens now.
std::string FreePort();

// The whole answer of an HTTP server at such an address, or at "[::1]:PORT".
std::string HttpGet(const std::string& address, const std::string& path);

// The daemon on the simulated driver.
std::string Simulator();

// A program that runs `line` in the shell, and then becomes the daemon. For a LastingDaemon.
std::string DaemonAfter(const std::string& line, const Scratch& files);

// Whether a test may mount files where only it sees them, by starting a command with kUnshare.
inline constexpr char kUnshare[] = "unshare --map-root-user --mount ";
bool CanMount();

// Passes bytes, and no files, between a socket of its own and another. `target` is a path, or such
// as FreePort gives, and its own is of the same kind.
class Proxy {
 public:
  // With `user`, it connects as that user, which only root can.
  explicit Proxy(const std::string& target, std::optional<uid_t> user = std::nullopt);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  ~Proxy();

  static bool CanBecome(uid_t user);

  const std::string& address() const { return address_; }
  // From now on it passes nothing, and closes nothing: as when a cable is pulled. On TCP its kernel
  // answers nothing either.
  void Freeze();
  // The gRPC messages so far on the first connection: to the daemon, and to the client.
  std::array<int, 2> Messages();

 private:
  // False if the end is closed.
  bool Pass(int end, std::string_view bytes) const;
  void Run();

  const SocketFolder folder_;
  const std::string target_;
  const std::optional<uid_t> user_;
  const std::string address_;
  const int listener_;
  std::vector<int> ends_;  // in pairs, the client's first
  std::atomic<bool> frozen_ = false;
  absl::Mutex mutex_;
  std::array<std::string, 2> first_bytes_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_;
};

// Makes certificates.
class Authority {
 public:
  Authority() { Issue("authority"); }

  // A new key, and a certificate with `name` as its common and its DNS name. `ca` is this one's.
  TlsOptions Issue(const std::string& name);

 private:
  Scratch files_;
  int issued_ = 0;
};

}  // namespace reprise::test
