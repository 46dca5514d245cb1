// The commands that check, instantiate and update graphs. The caller holds the session's turn.
#pragma once

#include "server/session/session.h"

namespace reprise {

absl::Status LoadGraph(Session& session, const v1::LoadGraph& command, v1::GraphInfo& info);
absl::Status ExplainGraph(Session& session, const v1::Explain& command,
                          v1::Explanation& explanation);
absl::Status Instantiate(Session& session, const v1::Instantiate& command,
                         v1::ExecutableInfo& info);
absl::Status DescribeExecutable(Session& session, uint64_t handle, v1::ExecutableInfo& info);
absl::Status UpdateExecutable(Session& session, const v1::Update& command, v1::Updated& updated);

}  // namespace reprise
