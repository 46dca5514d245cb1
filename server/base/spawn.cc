#include "server/base/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "server/base/file.h"

namespace reprise {

absl::StatusOr<pid_t> Spawn(const std::vector<std::string>& arguments,
                            const std::vector<int>& files, const std::string& temporary_folder) {
  // Out of the way, so that placing one file cannot close another.
  std::vector<Descriptor> copies;
  copies.reserve(files.size());
  for (const int file : files) {
    if (copies.emplace_back(fcntl(file, F_DUPFD_CLOEXEC, files.size())).get() < 0)
      return absl::ErrnoToStatus(errno, "cannot run " + Quoted(arguments[0]));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < std::ssize(files); ++fd)
    posix_spawn_file_actions_adddup2(&actions, copies[fd].get(), fd);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  std::vector<char*> argv(arguments.size() + 1);
  for (size_t k = 0; k < arguments.size(); ++k) argv[k] = const_cast<char*>(arguments[k].c_str());
  std::string setting = "TMPDIR=" + temporary_folder;
  std::vector<char*> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    if (temporary_folder.empty() || !std::string_view(*each).starts_with("TMPDIR="))
      variables.push_back(*each);
  }
  if (!temporary_folder.empty()) variables.push_back(setting.data());
  variables.push_back(nullptr);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, argv[0], &actions, &attributes, argv.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot run " + Quoted(arguments[0]));
  return pid;
}

}  // namespace reprise
