// The command line of `reprised`.
#pragma once

#include <chrono>
#include <string>
#include <variant>

#include "server/rpc/server.h"
#include "server/session/environment.h"

namespace reprise {

struct Flags {
  ServerOptions server;
  std::string metrics_address;
  std::string backend = "auto";
  int device = 0;
  int threads = 0;
  std::string compiler = "c++";
  std::string cache_dir;
  CacheOptions cache;
  int64_t max_bytes = 0;
  std::string log_level;
  std::string log_format = "text";
  std::chrono::nanoseconds grace = std::chrono::seconds(20);
  std::chrono::nanoseconds save_time = std::chrono::seconds(60);
  std::string state_dir;     // empty for none
  std::string state_folder;  // in that, for this daemon's address
  bool is_private = false;
  bool describe = false;
  bool allow_kernels = false;
  int max_workers = 8;
  // Set in a worker process: the back end that its daemon has chosen.
  std::string worker_backend;
  SessionOptions session;
};

// The flags, or the status to exit with once help, the version or an error has been printed.
std::variant<Flags, int> ParseFlags(int argc, char** argv);

}  // namespace reprise
