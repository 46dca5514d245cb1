// What both ends of the protocol agree on, beyond the messages.
#pragma once

#include <cstddef>

namespace reprise {

inline constexpr char kVersion[] = "0.1.0";

// Arrays are sent in chunks of this size.
inline constexpr size_t kChunkBytes = size_t{1} << 20;

// Commands or events that need not go at once wait for the next message, up to this many bytes.
inline constexpr size_t kBatchBytes = size_t{128} << 10;

// The largest message either end accepts, and so the largest description.
inline constexpr int kMaxMessageBytes = 64 << 20;

// The HTTP/2 window of a stream: how far a sender can get ahead of the message that is being read.
inline constexpr int kQueuedBytes = 4 << 20;

// The name under which a failed RPC's details hold a v1::ErrorInfo.
inline constexpr char kErrorInfoUrl[] = "type.googleapis.com/google.rpc.ErrorInfo";

}  // namespace reprise
