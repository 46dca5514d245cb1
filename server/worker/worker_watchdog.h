// Decides when a worker has ignored the daemon for too long.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "proto/session.pb.h"
#include "server/session/worker.h"

namespace reprise {

// Follows one command, by the looks that a Watchdog takes at it. A worker that is merely slow, with
// a compiler or behind a client that does not read, has a pulse and no time slice under way, and is
// never given up on.
class WorkerWatchdog {
 public:
  explicit WorkerWatchdog(const v1::Command& command)
      : is_replay_(command.has_replay()),
        saves_(command.replay().has_checkpoints()),
        timeout_seconds_(command.replay().timeout_seconds()) {}

  // To be called many times a second. Returns why the worker must be killed, once it must. A
  // replay that `waits` is in a pause.
  std::optional<std::string> Look(Demand demand, uint64_t pulse, bool replay_has_ended, bool waits,
                                  bool overdue);

 private:
  using Clock = std::chrono::steady_clock;

  const bool is_replay_;
  const bool saves_;
  const double timeout_seconds_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_look_ = start_;
  Clock::duration disobeyed_{};  // since the command had to stop
  Clock::duration silent_{};     // since the last pulse
  Clock::duration ignored_{};    // the part of that since any cancel or time limit
  std::optional<uint64_t> pulse_;
};

}  // namespace reprise
