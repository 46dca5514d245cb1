// What a replay reports: samples while it runs, then one result.
#pragma once

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <reprise/arguments.hpp>
#include <reprise/error.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace reprise {
inline namespace cxx4 {

// Why a loop or a replay stopped.
enum class Reason : reprise_reason {
  // A loop that was under way when something else ended the replay.
  kUnfinished = REPRISE_REASON_UNFINISHED,
  kConverged = REPRISE_REASON_CONVERGED,
  kCompleted = REPRISE_REASON_COMPLETED,
  kMaxIterations = REPRISE_REASON_MAX_ITERATIONS,
  kNonFinite = REPRISE_REASON_NON_FINITE,
  kAborted = REPRISE_REASON_ABORTED,
  kCancelled = REPRISE_REASON_CANCELLED,
  kTimedOut = REPRISE_REASON_TIMED_OUT,
};

// Such as "MAX_ITERATIONS".
inline const char* Name(Reason reason) {
  return reprise_reason_name(static_cast<reprise_reason>(reason));
}
inline std::ostream& operator<<(std::ostream& out, Reason reason) { return out << Name(reason); }

struct Monitor {
  std::string name;
  double value = 0;
};

namespace detail {

template <typename T>
const T& Named(const std::vector<T>& items, std::string_view name, const std::string& kind) {
  for (const T& item : items) {
    if (item.name == name) return item;
  }
  throw Error(Code::kNotFound, "no " + kind + " \"" + std::string(name) + "\" was reported");
}

inline std::vector<Monitor> FromC(const reprise_monitor* from, size_t count) {
  std::vector<Monitor> monitors;
  monitors.reserve(count);
  for (size_t i = 0; i < count; ++i) monitors.push_back({from[i].name, from[i].value});
  return monitors;
}

}  // namespace detail

// The monitors that were due at one check of a loop.
struct Sample {
  std::string loop;
  int64_t iteration = 0;
  std::vector<int64_t> outer_iterations;  // Of the loops around it, outermost first.
  std::vector<Monitor> monitors;
  int64_t dropped = 0;  // Samples lost just before this one, because they were read too slowly.

  // Here and below, looking up a name that is not there throws kNotFound.
  double monitor(std::string_view key) const {
    return detail::Named(monitors, key, "monitor").value;
  }
};

struct LoopResult {
  std::string name;  // The node's name, or its path if it has none.
  LoopMode mode = LoopMode::kAuto;
  Reason reason = Reason::kUnfinished;  // This and `iterations` are of the last time it ran.
  int64_t iterations = 0;
  int64_t total_iterations = 0;
  std::vector<Monitor> monitors;  // The last sample; empty if the loop was never checked.
  std::string message;            // Why it was kAborted; else empty.

  double monitor(std::string_view key) const {
    return detail::Named(monitors, key, "monitor").value;
  }
};

class Result {
 public:
  Result() = default;
  explicit Result(const reprise_result& from)
      : reason(static_cast<Reason>(from.reason)),
        iterations(from.iterations),
        monitors(detail::FromC(from.monitors, from.monitor_count)),
        stopped_in(from.stopped_in),
        seconds(from.seconds),
        setup_seconds(from.setup_seconds),
        backend(from.backend),
        instantiations(from.instantiations),
        updates(from.updates),
        dropped_samples(from.dropped_samples),
        interrupted(from.interrupted != 0),
        message(from.message),
        checkpointed(from.checkpointed != 0),
        checkpoint_error(from.checkpoint_error),
        summary_(from.summary) {
    for (size_t i = 0; i < from.loop_count; ++i) {
      const reprise_loop_result& each = *from.loops[i];
      loops.push_back({each.name, static_cast<LoopMode>(each.mode),
                       static_cast<Reason>(each.reason), each.iterations, each.total_iterations,
                       detail::FromC(each.monitors, each.monitor_count), each.message});
    }
  }

  bool converged() const { return reason == Reason::kConverged; }
  // Converged or completed.
  bool ok() const { return converged() || reason == Reason::kCompleted; }
  // One line for people, such as `CONVERGED after 84 iterations, residual 4.3e-09`.
  const std::string& summary() const { return summary_; }

  double monitor(std::string_view key) const {
    return detail::Named(monitors, key, "monitor").value;
  }
  LoopResult loop(std::string_view key) const { return detail::Named(loops, key, "loop"); }

  Reason reason = Reason::kUnfinished;
  int64_t iterations = 0;  // This and `monitors` are of the last top-level loop that ran.
  std::vector<Monitor> monitors;
  std::vector<LoopResult> loops;  // Those that ran, outer ones first.
  std::string stopped_in;         // The loop that ended the replay early, if any.
  double seconds = 0;             // The replay alone, without transfers.
  double setup_seconds = 0;       // What set-ups have taken since the last replay.
  std::string backend;            // "cuda" or "cpu".
  int64_t instantiations = 0;     // How often the executable was instantiated,
  int64_t updates = 0;            // and patched in place.
  int64_t dropped_samples = 0;
  bool interrupted = false;      // A pass was cut short, so the written buffers are unspecified.
  std::string message;           // Why the replay was kAborted; else empty.
  bool checkpointed = false;     // The checkpoint's file has the point at which it has stopped.
  std::string checkpoint_error;  // Why the last checkpoint could not be written; else empty.

 private:
  std::string summary_;
};

}  // namespace cxx4
}  // namespace reprise
