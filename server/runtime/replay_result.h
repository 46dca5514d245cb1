// What a replay reports, from the state in which it has ended.
#pragma once

#include <optional>

#include "server/runtime/replay.h"

namespace reprise {

// Adds to `result`, whose `interrupted` is set. It needs the state's header alone. A loop's last
// sample goes to the observer, if the log has not had it.
absl::Status FillResult(const DeviceState& state, std::optional<v1::Reason> stop,
                        ReplayObserver& observer, v1::Result& result);

}  // namespace reprise
