#include "server/session/sender.h"

#include <algorithm>
#include <utility>

#include "proto/protocol.h"

namespace reprise {
namespace {

absl::Status ClientHasGone() { return absl::CancelledError("the client is gone"); }

// Makes room in `data` for the next of `size` bytes: in `ring` if there is one, and it has room.
std::span<std::byte> MakeRoom(Environment& environment, Ring* ring, uint64_t size, v1::Data& data) {
  const size_t piece = std::min(kPieceBytes, size);
  if (const auto position = ring != nullptr ? ring->Reserve(piece) : std::nullopt) {
    data.clear_data();
    data.mutable_shared()->set_position(*position);
    data.mutable_shared()->set_size(piece);
    environment.shared_bytes += piece;
    return *ring->At(*position, piece);
  }
  data.clear_shared();
  data.mutable_data()->resize(std::min(kChunkBytes, size));
  environment.streamed_bytes += data.data().size();
  return std::as_writable_bytes(std::span(*data.mutable_data()));
}

}  // namespace

absl::Status Sender::SendBytes(const v1::Data& model, uint64_t size, bool shared,
                               Reader read) const {
  v1::Event event;
  event.set_sequence(sequence);
  *event.mutable_data() = model;
  session.lock.AssumeHeld();
  Window* window = shared ? memory.Use(session, size) : nullptr;
  Ring* ring = window != nullptr ? &window->to_client() : nullptr;
  for (uint64_t done = 0; done < size;) {
    const std::span data = MakeRoom(session.environment, ring, size - done, *event.mutable_data());
    RETURN_IF_ERROR(read(std::exchange(done, done + data.size()), data));
    if (!sink.SendSoon(event)) return ClientHasGone();
  }
  return absl::OkStatus();
}

absl::Status Sender::SendParcel(v1::Parcel parcel, std::span<const DeviceArray> arrays,
                                bool shared) const {
  for (const DeviceArray& array : arrays) {
    v1::NamedArray& named = *parcel.add_arrays();
    named.set_name(array.name);
    named.set_type(static_cast<v1::Type>(array.type.code()));
    named.mutable_shape()->Assign(array.shape.begin(), array.shape.end());
  }
  v1::Event event;
  event.set_sequence(sequence);
  *event.mutable_parcel() = std::move(parcel);
  // At once, so that the samples before a checkpoint are delivered before it is on the disk.
  if (!sink.Send(event)) return ClientHasGone();
  v1::Data model;
  model.set_of_parcel(true);
  for (const DeviceArray& array : arrays) {
    RETURN_IF_ERROR(SendBytes(model, array.bytes,
                              shared && std::cmp_greater_equal(array.bytes, kMinSharedBytes),
                              [&](uint64_t offset, std::span<std::byte> data) {
                                return ReadArray(*session.queue, array, offset, data);
                              }));
  }
  // It takes along what is waiting.
  event.mutable_progress();
  return sink.Send(event) ? absl::OkStatus() : ClientHasGone();
}

}  // namespace reprise
