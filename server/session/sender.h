// Sends arrays from the device to a client, piece by piece.
#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "server/runtime/state/device_state.h"
#include "server/session/event_sink.h"
#include "server/session/session.h"
#include "server/session/shared_memory.h"

namespace reprise {

// For one command, which has the session. Its functions give CANCELLED once the client is gone.
struct Sender {
  Session& session;
  SharedMemory& memory;
  EventSink& sink;
  uint64_t sequence;

  using Reader = absl::FunctionRef<absl::Status(uint64_t offset, std::span<std::byte> data)>;

  // As Data events, each of which is like `model`. The last may wait for the next message.
  absl::Status SendBytes(const v1::Data& model, uint64_t size, bool shared, Reader read) const;
  // `parcel` lacks its arrays.
  absl::Status SendParcel(v1::Parcel parcel, std::span<const DeviceArray> arrays,
                          bool shared) const;
};

}  // namespace reprise
