// The commands that make, fill and read buffers.
#pragma once

#include "server/session/sender.h"
#include "server/session/session.h"
#include "server/session/shared_memory.h"

namespace reprise {

absl::Status CreateBuffer(Session& session, const v1::CreateBuffer& command, v1::BufferInfo& info)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status GetBuffer(Session& session, const v1::GetBuffer& command, v1::BufferInfo& info)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status WriteBuffer(Session& session, const v1::Write& command, SharedMemory& memory)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status SealPattern(Session& session, const v1::SealPattern& command)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
absl::Status CopyBuffer(Session& session, const v1::Copy& command)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);

absl::Status CheckRead(Session& session, const v1::Read& command)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);
// Sends the Data of a read that CheckRead has passed, marked with `index`.
absl::Status SendRead(Session& session, const v1::Read& command, int index, const Sender& sender)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);

}  // namespace reprise
