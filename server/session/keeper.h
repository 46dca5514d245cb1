// Sends one replay's snapshots and checkpoints.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "server/session/progress.h"
#include "server/session/sender.h"

namespace reprise {

// All its calls wait for the client to read. Once that is gone they do nothing.
class Keeper {
 public:
  // All four outlive it.
  Keeper(const v1::Replay& command, Instantiation& instantiation, const Sender& sender,
         ProgressStream& progress)
      : command_(command), instantiation_(instantiation), sender_(sender), progress_(progress) {}

  // Checks the command, and says how the replay starts.
  absl::StatusOr<ReplayStart> Prepare();

  bool takes_checkpoints() const { return command_.has_checkpoints(); }
  bool CheckpointIsDue() const;
  // At a pause that is `due`.
  absl::Status TakeSnapshot(const Pause& pause);
  // False if no replay could go on from there.
  absl::StatusOr<bool> TakeCheckpoint(const Pause& pause);
  // After a replay that has ended by itself.
  absl::Status TakeLastCheckpoint(v1::Result& result);

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Send(int point, const DeviceState& state, v1::Checkpoint header);

  const v1::Replay& command_;
  Instantiation& instantiation_;
  const Sender& sender_;
  ProgressStream& progress_;
  const StateMap* map_ = nullptr;
  std::vector<int> watched_;
  v1::Checkpoint header_;  // what all have in common
  bool had_ended_ = false;
  Clock::time_point last_checkpoint_;
};

}  // namespace reprise
