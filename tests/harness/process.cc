#include "tests/harness/process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "os/spawn.h"
#include "tests/harness/environment.h"

namespace reprise::test {
namespace {

Environment WithDefaults(Environment environment) {
  environment.try_emplace("REPRISE_SERVER", "");
  environment.try_emplace("REPRISE_DAEMON", DaemonPath());
  environment.try_emplace("XDG_CACHE_HOME", CacheFolder());
  environment.try_emplace("XDG_STATE_HOME", TemporaryFolder() + "/reprise-test-state");
  return environment;
}

int Reap(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Process::Process(const std::vector<std::string>& command, const Environment& environment) {
  const Environment variables = WithDefaults(environment);
  const int append = O_WRONLY | O_APPEND | O_CLOEXEC;
  const std::vector<int> files = {open("/dev/null", O_RDONLY | O_CLOEXEC),
                                  open(output_.Write("out", "").c_str(), append),
                                  open(output_.Write("err", "").c_str(), append)};
  // A test runner may ignore signals, and its children would too.
  const auto [pid, error] =
      os::Spawn(command, {.files = files, .variables = variables, .clean_slate = true});
  for (const int file : files) close(file);
  if (error) throw std::system_error(error, "cannot run " + command[0]);
  pid_ = pid;
}

Process::~Process() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  Reap(pid_);
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(-pid_, signal);
}

Outcome Process::Wait() {
  const int status = Reap(std::exchange(pid_, 0));
  return {status, output_.Read("out"), output_.Read("err")};
}

Outcome RunProgram(const std::vector<std::string>& command, const Environment& environment) {
  return Process(command, environment).Wait();
}

}  // namespace reprise::test
