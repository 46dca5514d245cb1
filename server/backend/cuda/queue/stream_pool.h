// The streams that all queues borrow, each with a hardware queue to itself.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/cuda/device.h"
#include "server/base/semaphore.h"

namespace reprise::cuda {

// All is allocated once, so a transfer allocates nothing and an idle session holds nothing.
// Thread-safe.
class StreamPool {
 public:
  // The side channel and the memory pool have the other hardware queues.
  static constexpr int kStreams = kHardwareQueues - 2;
  static constexpr size_t kStagingBytes = size_t{512} << 10;

  struct Entry {
    const Device& device;
    Stream stream;
    Event done;
    std::byte* staging;  // pinned

    // Waits for the stream's work, and keeps a processor busy only briefly.
    absl::Status Wait() const;
  };
  struct GiveBack {
    StreamPool* pool;
    void operator()(const Entry* entry) const;
  };
  using Lease = std::unique_ptr<const Entry, GiveBack>;

  explicit StreamPool(const Device& device) : device_(device), staging_(device) {}
  absl::Status Allocate();

  // Waits in line for a free one, with `held` set. The stream must be idle when the lease goes.
  Lease Borrow(std::atomic<bool>& held);
  bool contended() const { return unborrowed_.contended(); }

 private:
  const Device& device_;
  Pinned staging_;
  std::deque<Entry> entries_;
  Semaphore unborrowed_{kStreams};
  absl::Mutex mutex_;
  std::vector<const Entry*> free_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace reprise::cuda
