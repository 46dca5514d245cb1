// The commands that check, instantiate and update graphs.
#pragma once

#include "server/session/session.h"

namespace reprise {

absl::Status LoadGraph(Session& session, const v1::LoadGraph& command, v1::GraphInfo& info)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status ExplainGraph(Session& session, const v1::Explain& command,
                          v1::Explanation& explanation) ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status Instantiate(Session& session, const v1::Instantiate& command, v1::ExecutableInfo& info)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status DescribeExecutable(Session& session, uint64_t handle, v1::ExecutableInfo& info)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status UpdateExecutable(Session& session, const v1::Update& command, v1::Updated& updated)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
// Before a replay. It may update the executable.
absl::Status RenewSetUps(Session& session, Instantiation& instantiation)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);

// Valid until the executable is next updated.
absl::StatusOr<const StateMap*> StateMapOf(Session& session, Instantiation& instantiation);

}  // namespace reprise
