// Running programs from tests.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "tests/harness/scratch.h"

namespace reprise::test {

// Variables to set for a program. An empty value unsets one.
using Environment = std::map<std::string, std::string>;

struct Outcome {
  int status = 0;  // The exit status, or 128 plus the signal that ended it.
  std::string out;
  std::string err;
};

// A running program, with no input, in a process group of its own. It gets the test's environment,
// but without REPRISE_SERVER, with REPRISE_DAEMON naming the daemon under test, and with
// XDG_CACHE_HOME naming CacheFolder(); `environment` overrides all that.
class Process {
 public:
  // `command[0]` is the program's path. Throws if it cannot be started.
  explicit Process(const std::vector<std::string>& command, const Environment& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills it, unless it was waited for.
  ~Process();

  pid_t pid() const { return pid_; }

  // Signals its process group, as a terminal does on Ctrl-C.
  void Signal(int signal) const;

  // Call it once.
  Outcome Wait();

 private:
  Scratch output_;
  pid_t pid_ = 0;
};

// Runs a program to its end.
Outcome RunProgram(const std::vector<std::string>& command, const Environment& environment = {});

}  // namespace reprise::test
