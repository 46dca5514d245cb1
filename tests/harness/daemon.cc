#include "tests/harness/daemon.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {

Session ListeningDaemon::Open(SessionOptions options) const {
  options.address = address();
  return Session::Open(options);
}

bool ListeningDaemon::Runs(int64_t replays) const {
  return Eventually([&] { return Status().running_replays == replays; });
}

std::vector<std::string> ListeningDaemon::Cli(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), CliPath());
  arguments.insert(arguments.end(), {"--server", address()});
  return arguments;
}

Daemon::Daemon(std::vector<std::string> flags) {
  const auto add_default = [&](const std::string& flag, const std::string& value) {
    if (std::ranges::none_of(flags, [&](const auto& word) { return word.starts_with(flag); })) {
      flags.insert(flags.end(), {flag, value});
    }
  };
  add_default("--backend", DaemonBackend());
  add_default("--cache-dir", CacheFolder());
  process_ = std::make_unique<client::PrivateDaemon>(DaemonPath(), flags);
  address_ = process_->address();
}

int64_t ResidentBytes(pid_t pid) {
  std::ifstream statm("/proc/" + std::to_string(pid) + "/statm");
  int64_t mapped = 0;
  int64_t resident = 0;
  if (!(statm >> mapped >> resident)) throw std::runtime_error("cannot read statm");
  return resident * sysconf(_SC_PAGESIZE);
}

void Daemon::Kill() const {
  kill(pid(), SIGKILL);
  siginfo_t ignored;
  waitid(P_PID, pid(), &ignored, WEXITED | WNOWAIT);  // PrivateDaemon reaps it.
}

Daemon& SharedDaemon() {
  static Daemon daemon;
  return daemon;
}

}  // namespace reprise::test
