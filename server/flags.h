// The command line of `reprised`.
#pragma once

#include <string>
#include <variant>

#include "server/session/environment.h"

namespace reprise {

struct Flags {
  std::string listen;
  bool insecure = false;
  std::string backend = "auto";
  int device = 0;
  int threads = 0;
  std::string compiler = "c++";
  std::string cache_dir;
  std::string log_level;
  bool is_private = false;
  bool allow_kernels = false;
  int max_workers = 8;
  // Set in a worker process: the back end that its daemon has chosen.
  std::string worker_backend;
  SessionOptions session;
};

// The flags, or the status to exit with once help, the version or an error has been printed.
std::variant<Flags, int> ParseFlags(int argc, char** argv);

}  // namespace reprise
