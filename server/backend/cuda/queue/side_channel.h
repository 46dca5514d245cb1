// Reaches device memory while kernels are running.
#pragma once

#include <atomic>
#include <cstdint>

#include "absl/synchronization/mutex.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

// A copy on a stream of its own needs no multiprocessor, so it lands even when the GPU is full.
// Thread-safe.
class SideChannel {
 public:
  explicit SideChannel(const Device& device)
      : device_(device), host_(device), cell_(device), stream_(device) {}
  absl::Status Allocate();

  // As Backend's. One thread signals for all replays, so Signal waits for nothing.
  absl::Status Signal(uint64_t address);
  absl::Status Probe();
  // Waits for the signals so far. It comes before their flags are cleared or freed.
  absl::Status Settle();

 private:
  struct Cells {
    uint32_t one;
    uint32_t sent;
    uint32_t received;
  };
  Cells& host() const { return *static_cast<Cells*>(host_.get()); }

  const Device& device_;
  Pinned host_;
  Owned<CUdeviceptr, &Driver::cuMemFree, Waits::kYes> cell_;
  Stream stream_;
  absl::Mutex probing_;  // one probe at a time uses cell_, Cells::sent and Cells::received
  std::atomic<int64_t> signals_ = 0;
  std::atomic<int64_t> landed_ = 0;  // at least
};

}  // namespace reprise::cuda
