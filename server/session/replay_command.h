// The Replay command.
#pragma once

#include <functional>

#include "server/session/sender.h"

namespace reprise {

// `cancelled` is called from any thread. `ended` is called once only the answer is left to send.
absl::Status Replay(Session& session, const v1::Replay& command, const Sender& sender,
                    const std::function<bool()>& cancelled, const std::function<void()>& ended,
                    v1::Result& result) ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock);

}  // namespace reprise
