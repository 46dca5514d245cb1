// What the user asked for on the command line.
#pragma once

#include <chrono>
#include <optional>
#include <reprise/reprise.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::cli {

enum class Exit { kOk = 0, kError = 1, kUsage = 2, kStopped = 3 };

// A mistake that shows on the command line alone.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// NAME=VALUE.
struct Assignment {
  std::string name;
  std::string value;
};

// The files that one replay writes. An empty path is no file.
struct Targets {
  std::vector<Assignment> buffers;
  std::string history;
  std::string plot;
  std::vector<Assignment> snapshots;
  std::string checkpoint;
  std::string resume;  // It is only read, so it is not among the Paths.

  // With `{value}` replaced in every path.
  Targets At(std::string_view value) const;
  std::vector<std::string> Paths() const;
};

struct Options {
  // Empty if neither --server nor REPRISE_SERVER names one.
  std::string server;
  TlsOptions tls;
  std::string backend;
  std::optional<int> device;
  bool json = false;
  bool dot = false;
  bool ir = false;
  // Unset leaves it to whether standard error is a terminal.
  std::optional<bool> progress;

  std::string session;
  std::string graph;
  std::vector<Assignment> inputs;
  // In bytes, for each of them.
  std::optional<int64_t> max_input;
  std::vector<Assignment> settings;
  std::optional<LoopMode> loop_mode;
  // The points of --sweep, all of one name.
  std::vector<Assignment> sweep;
  // Several daemons share the sweep, so the point of one that shuts down can go to another.
  bool spread = false;
  // Zero for no limit.
  std::chrono::duration<double> timeout{0};
  int64_t snapshot_every = 0;
  std::string snapshot_loop;
  std::chrono::duration<double> checkpoint_every{0};
  Targets targets;
};

// These throw UsageError.

// `form`, such as "--in NAME=FILE", is for the message.
Assignment ParseAssignment(std::string_view text, std::string_view form);

// NAME=V1,V2,...
std::vector<Assignment> ParseSweep(std::string_view text);

// 30s, 500ms, 2m, 1h30m, or a number of seconds.
std::chrono::duration<double> ParseTime(std::string_view text, std::string_view flag);

// Refuses a value that is no number, a name given twice, and a file written twice.
void CheckOptions(const Options& options);

}  // namespace reprise::cli
