#include "os/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace reprise::os {
namespace {

// What posix_spawn is told besides the command. Its methods return 0 or an error number.
class Setup {
 public:
  Setup() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;
  ~Setup() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (const int copy : copies_) close(copy);
  }

  int PlaceFiles(const SpawnOptions& options) {
    const int count = static_cast<int>(options.files.size());
    const int first_other = std::max(count, STDERR_FILENO + 1);
    copies_.reserve(count);
    for (int place = 0; place < count; ++place) {
      // Out of the way, so that placing one file cannot close another.
      const int copy = fcntl(options.files[place], F_DUPFD_CLOEXEC, first_other);
      if (copy < 0) return errno;
      copies_.push_back(copy);
      if (const int error = posix_spawn_file_actions_adddup2(&actions, copy, place)) return error;
    }
    if (!options.clean_slate) return 0;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
      const int file = std::stoi(entry.path().filename());
      if (file >= first_other) posix_spawn_file_actions_addclose(&actions, file);
    }
    return 0;
  }

  int SetAttributes(const SpawnOptions& options) {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    return posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETSIGMASK | (options.own_group ? POSIX_SPAWN_SETPGROUP : 0) |
                         (options.clean_slate ? POSIX_SPAWN_SETSIGDEF : 0));
  }

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;

 private:
  std::vector<int> copies_;
};

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  // After clearenv() it is null.
  for (char** each = environ; each != nullptr && *each != nullptr; ++each) {
    const std::string_view entry = *each;
    if (!changes.contains(std::string(entry.substr(0, entry.find('='))))) {
      entries.emplace_back(entry);
    }
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.emplace_back(name).append("=").append(value);
  }
  return entries;
}

// With a null at the end.
std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

Spawned Spawn(std::vector<std::string> command, const SpawnOptions& options) {
  std::vector<std::string> environment = EnvironmentWith(options.variables);
  Setup setup;
  pid_t pid = 0;
  int error = setup.PlaceFiles(options);
  if (error == 0) error = setup.SetAttributes(options);
  if (error == 0) {
    error = posix_spawnp(&pid, command.at(0).c_str(), &setup.actions, &setup.attributes,
                         Pointers(command).data(), Pointers(environment).data());
  }
  if (error != 0) return {.error = {error, std::generic_category()}};
  return {.pid = pid};
}

}  // namespace reprise::os
