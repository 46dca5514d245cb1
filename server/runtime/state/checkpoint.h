// Between the state of a replay and the header and arrays of a checkpoint.
#pragma once

#include <string_view>
#include <vector>

#include "proto/stored.pb.h"
#include "server/runtime/state/device_state.h"

namespace reprise {

inline constexpr int kCheckpointVersion = 1;

// `point` is as for StateMap::Needed. Whether a replay could go on from there, with these scalars.
bool CanResume(const StateMap& map, int point, const DeviceState& state);

// Adds the position and the arrays' names to `header`.
std::vector<DeviceArray> TakeCheckpoint(const StateMap& map, int point, const DeviceState& state,
                                        v1::Checkpoint& header);

absl::StatusOr<v1::Checkpoint> ParseCheckpoint(std::string_view json);

}  // namespace reprise
