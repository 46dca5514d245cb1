#include "server/backend/cuda/queue/stream_pool.h"

#include <chrono>
#include <thread>

namespace reprise::cuda {

// cuStreamSynchronize would spin for as long as the work takes. Waking from a sleep takes tens of
// microseconds, which only work that is longer than this can afford.
absl::Status StreamPool::Entry::Wait() const {
  constexpr std::chrono::microseconds kPoll(500);
  if (const absl::Status status = REPRISE_CU(device, cuEventRecord, done.get(), stream.get());
      !status.ok()) {
    REPRISE_CU(device, cuStreamSynchronize, stream.get()).IgnoreError();
    return status;
  }
  const auto end = std::chrono::steady_clock::now() + kPoll;
  while (device.Enter().cuEventQuery(done.get()) == CUDA_ERROR_NOT_READY &&
         std::chrono::steady_clock::now() < end)
    std::this_thread::yield();
  return REPRISE_CU(device, cuEventSynchronize, done.get());
}

absl::Status StreamPool::Allocate() {
  RETURN_IF_ERROR(REPRISE_CU(device_, cuMemHostAlloc, staging_.out(), kStreams * kStagingBytes, 0));
  for (size_t k = 0; k < kStreams; ++k) {
    Entry& entry =
        entries_.emplace_back(device_, Stream(device_), Event(device_),
                              static_cast<std::byte*>(staging_.get()) + k * kStagingBytes);
    RETURN_IF_ERROR(
        REPRISE_CU(device_, cuStreamCreate, entry.stream.out(), CU_STREAM_NON_BLOCKING));
    RETURN_IF_ERROR(REPRISE_CU(device_, cuEventCreate, entry.done.out(),
                               CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING));
    const absl::MutexLock lock(mutex_);
    free_.push_back(&entry);
  }
  return absl::OkStatus();
}

StreamPool::Lease StreamPool::Borrow(std::atomic<bool>& held) {
  unborrowed_.Acquire(1, /*give_up=*/{}, &held);
  const absl::MutexLock lock(mutex_);
  Lease lease(free_.back(), {this});
  free_.pop_back();
  return lease;
}

void StreamPool::GiveBack::operator()(const Entry* entry) const {
  const absl::MutexLock lock(pool->mutex_);
  pool->free_.push_back(entry);
  pool->unborrowed_.Release(1);
}

}  // namespace reprise::cuda
