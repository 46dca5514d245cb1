// Starts a child process.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "server/base/status.h"

namespace reprise {

// Starts `arguments`, looked up on PATH, with `files` as its descriptors from 0 on, no blocked
// signal and a process group of its own. The caller reaps it. `temporary_folder`, if there is one,
// is its TMPDIR.
absl::StatusOr<pid_t> Spawn(const std::vector<std::string>& arguments,
                            const std::vector<int>& files,
                            const std::string& temporary_folder = "");

}  // namespace reprise
