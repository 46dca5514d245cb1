// The device's streams and events.
#include "tests/sim/device.h"

namespace reprise::sim {
namespace {

constexpr char kUnknownEvent[] = "an unknown or destroyed event";

}  // namespace

Result Device::FindStream(CUstream handle, std::shared_ptr<Stream>* stream) const {
  SIM_RETURN_IF_ERROR(CheckContext());
  *stream = streams_.Find(handle);
  SIM_REQUIRE(*stream != nullptr, INVALID_HANDLE, "an unknown, destroyed or default stream");
  return {};
}

Result Device::cuStreamCreate(CUstream* stream, unsigned flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING, INVALID_VALUE,
              "unknown flags");
  const absl::MutexLock lock(mutex_);
  *stream = streams_.Add(hardware_queues_[streams_made_++ % hardware_queues_.size()]);
  return {};
}

Result Device::cuStreamDestroy(CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  found->Wait(found->last());
  streams_.Remove(stream);
  return {};
}

Result Device::Await(Stream& stream, Stream::Ticket ticket, bool spins) {
  ++waits_;
  spinning_waits_ += spins && stream.launches > 0;
  stream.Wait(ticket);
  absl::ReleasableMutexLock lock(mutex_);
  const uint64_t kept = release_threshold_;
  lock.Release();
  Shrink(kept);
  return CheckContext();
}

Result Device::cuStreamSynchronize(CUstream stream) {
  std::shared_ptr<Stream> found;
  SIM_RETURN_IF_ERROR(FindStream(stream, &found));
  return Await(*found, found->last(), /*spins=*/true);
}

Result Device::cuEventCreate(CUevent* event, unsigned flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE((flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) == 0, NOT_SUPPORTED,
              "these flags are not simulated");
  *event = events_.Add(std::make_shared<Event>((flags & CU_EVENT_BLOCKING_SYNC) != 0));
  return {};
}

Result Device::cuEventDestroy(CUevent event) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(events_.Remove(event) != nullptr, INVALID_HANDLE, kUnknownEvent);
  return {};
}

Result Device::cuEventRecord(CUevent event, CUstream stream) {
  std::shared_ptr<Stream> queue;
  SIM_RETURN_IF_ERROR(FindStream(stream, &queue));
  const auto found = events_.Find(event);
  SIM_REQUIRE(found != nullptr, INVALID_HANDLE, kUnknownEvent);
  const absl::MutexLock lock(found->mutex);
  found->stream = queue;
  found->ticket = queue->last();
  return {};
}

Result Device::cuEventQuery(CUevent event) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const auto found = events_.Find(event);
  SIM_REQUIRE(found != nullptr, INVALID_HANDLE, kUnknownEvent);
  const absl::MutexLock lock(found->mutex);
  if (found->stream == nullptr || found->stream->Poll(found->ticket)) return {};
  return {CUDA_ERROR_NOT_READY, ""};
}

Result Device::cuEventSynchronize(CUevent event) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const auto found = events_.Find(event);
  SIM_REQUIRE(found != nullptr, INVALID_HANDLE, kUnknownEvent);
  const absl::MutexLock lock(found->mutex);
  return found->stream == nullptr ? Result{}
                                  : Await(*found->stream, found->ticket, !found->blocking);
}

}  // namespace reprise::sim
