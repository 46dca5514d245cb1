// Starts a child process.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <system_error>
#include <vector>

namespace reprise::os {

struct SpawnOptions {
  // The child's descriptors, from 0 on. They stay the caller's to close.
  std::vector<int> files = {};
  // Changes to the caller's environment. An empty value unsets a variable.
  std::map<std::string, std::string> variables = {};
  // It leads a process group, which Ctrl-C does not reach and which can be killed as a whole.
  bool own_group = true;
  // It inherits no ignored signal, and no descriptor but `files` and the standard three. For
  // callers inside a program that is not ours, whose pipes, sockets and locks it would keep open.
  bool clean_slate = false;
};

struct Spawned {
  pid_t pid = 0;  // 0 if there is an error.
  std::error_code error = {};
};

// Starts `command`, which is not empty, with no blocked signal. A program without a slash in its
// name is looked up on PATH. The caller reaps it. Any thread may call this.
[[nodiscard]] Spawned Spawn(std::vector<std::string> command, const SpawnOptions& options);

}  // namespace reprise::os
