// The Export command.
#pragma once

#include "server/session/sender.h"

namespace reprise {

absl::Status ExportSession(Session& session, const Sender& sender)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);

}  // namespace reprise
