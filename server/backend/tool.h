// Runs compilers as child processes, so that one that hangs or grows harms only its own request.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/base/status.h"

namespace reprise {

// Runs `arguments`, looked up on PATH, with `input` on its standard input, under limits of time and
// memory. Returns its standard output; an error has its standard error. The tool is killed once
// the work is Abandoned().
absl::StatusOr<std::string> RunTool(const std::vector<std::string>& arguments,
                                    std::string_view input,
                                    const std::string& temporary_folder = "");

// Compiles C++ `source` with `compiler` and `flags`, and returns the bytes of the shared object.
absl::StatusOr<std::string> BuildSharedObject(const std::string& compiler,
                                              const std::vector<std::string>& flags,
                                              std::string_view source);

}  // namespace reprise
