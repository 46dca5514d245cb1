#include "tests/harness/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "tests/harness/environment.h"

namespace reprise::test {
namespace {

std::vector<std::string> Variables(Environment environment) {
  environment.try_emplace("REPRISE_SERVER", "");
  environment.try_emplace("REPRISE_DAEMON", DaemonPath());
  environment.try_emplace("XDG_CACHE_HOME", CacheFolder());
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string inherited = *entry;
    if (!environment.contains(inherited.substr(0, inherited.find('=')))) {
      variables.push_back(inherited);
    }
  }
  for (const auto& [name, value] : environment) {
    if (!value.empty()) variables.emplace_back(name).append("=").append(value);
  }
  return variables;
}

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

int Reap(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Process::Process(const std::vector<std::string>& command, const Environment& environment) {
  std::vector<std::string> words = command;
  std::vector<std::string> variables = Variables(environment);
  const std::string out = output_.Write("out", "");
  const std::string err = output_.Write("err", "");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_APPEND, 0);

  // A test runner may block or ignore signals, and its children would too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawn(&pid_, words.at(0).c_str(), &actions, &attributes,
                                Pointers(words).data(), Pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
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
