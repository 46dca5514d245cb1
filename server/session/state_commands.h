// The commands that look at the state of a replay, or put one back.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/session/sender.h"

namespace reprise {

absl::Status CheckSnapshotNames(const google::protobuf::RepeatedPtrField<std::string>& names);

// After a pass of a resumable loop. `occurrence` is as in v1::Parcel.
absl::Status SendSnapshot(const Sender& sender, const StateMap& map, const Pause& pause,
                          const google::protobuf::RepeatedPtrField<std::string>& names,
                          int occurrence, bool shared);

absl::Status Peek(Session& session, const v1::Peek& command, const Sender& sender)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);

Digests GraphDigestsOf(const Instantiation& instantiation);
// Says that the buffers are as a replay of the run has left them.
void NoteVersions(Instantiation& instantiation);

absl::Status NoteRun(Session& session, const v1::NoteRun& command)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status Restore(Session& session, const v1::Restore& command)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status WriteRestored(Session& session, const v1::Write& command,
                           std::span<const std::byte> data)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
// Ends its restoration. `next` gets what the run's later checkpoints carry on.
absl::Status ResumeFromRestored(Instantiation& instantiation, ReplayStart& start,
                                v1::Checkpoint& next);

}  // namespace reprise
