// Counts memory, and refuses what would pass a limit before it is allocated.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/backend.h"
#include "server/backend/ledger.h"

namespace reprise {

// The daemon's meter, or a session's, whose charges are also the daemon's. Thread-safe.
class MemoryMeter : public std::enable_shared_from_this<MemoryMeter> {
 public:
  static std::shared_ptr<MemoryMeter> ForDaemon(const DeviceInfo& device,
                                                const BackendOptions& options);
  // With `limit` at 0, only this meter's applies.
  std::shared_ptr<MemoryMeter> ForSession(int64_t limit);

  // Without what is on the host.
  int64_t device_bytes() const { return device_bytes_; }

  // These two are for a session's meter. What they give keeps it alive.
  absl::StatusOr<HostCharge> Charge(int64_t bytes);
  // Charges, and only then calls `allocate`. Neither function is called for 0 bytes.
  absl::StatusOr<Memory> Take(int64_t bytes, absl::FunctionRef<absl::StatusOr<uint64_t>()> allocate,
                              std::function<void(const Allocation&)> release);

 private:
  absl::Status Add(int64_t bytes, Ledger::Place place);
  void Subtract(int64_t bytes, Ledger::Place place);

  std::shared_ptr<MemoryMeter> daemon_;  // null in the daemon's own
  std::shared_ptr<Ledger> ledger_;       // only there
  int64_t limit_ = 0;
  std::atomic<int64_t> device_bytes_ = 0;
  absl::Mutex mutex_;
  int64_t charged_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace reprise
