// A session's work on a GPU.
#pragma once

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/backend/backend.h"
#include "server/backend/cuda/queue/memory_pool.h"
#include "server/backend/cuda/queue/side_channel.h"
#include "server/backend/cuda/queue/stream_pool.h"
#include "server/backend/memory_meter.h"
#include "server/base/semaphore.h"

namespace reprise::cuda {

// What all queues of a device share. It outlives them and their memory.
struct Commons {
  Commons(const Device& device, int processors)
      : device(device), side(device), memory(device), streams(device), grids(processors) {}
  absl::Status Open();

  const Device& device;
  SideChannel side;
  MemoryPool memory;
  StreamPool streams;
  // Counts multiprocessors. Two cooperative grids that were each admitted in part would wait for
  // their own blocks for ever.
  Semaphore grids;
};

// Each call borrows a stream, and returns once its work is done.
class CudaQueue : public Queue {
 public:
  CudaQueue(Commons& commons, std::shared_ptr<MemoryMeter> meter)
      : commons_(commons), device_(commons.device), meter_(std::move(meter)) {}

  int64_t bytes_in_use() const override { return meter_->device_bytes(); }
  bool held_back() const override { return lane_.held; }
  bool holds_up_others() const override;
  absl::StatusOr<Memory> Allocate(int64_t bytes) override;
  absl::StatusOr<HostCharge> Charge(int64_t bytes) override { return meter_->Charge(bytes); }
  absl::StatusOr<HostCharge> Pin(std::span<std::byte> host) override;
  absl::Status Zero(uint64_t address, int64_t bytes) override;
  absl::Status Write(uint64_t address, std::span<const std::byte> data) override;
  absl::Status Copy(uint64_t target, uint64_t source, int64_t bytes) override;
  absl::Status Read(uint64_t address, std::span<std::byte> data) override;
  absl::Status Synchronize() override { return device_.fault(); }

  // Runs one time slice. `grid_blocks` are those of the graph's largest cooperative kernel, or 0.
  // The time slice's clock starts on the device, so after any wait for a turn.
  absl::Status Launch(CUgraphExec exec, int grid_blocks, const Exchange& exchange);

 private:
  struct Registration;
  // The handle is never locked: its owner unmaps the range once it has dropped it.
  struct PinnedRange {
    std::weak_ptr<const void> handle;
    std::span<const std::byte> host;
  };

  bool IsPinned(std::span<const std::byte> data) const;
  // Waits for what `enqueue` has put on a stream, also if it then failed. `read` is then
  // filled from the start of the stream's staging memory.
  absl::Status OnStream(absl::FunctionRef<absl::Status(CUstream, std::byte* staging)> enqueue,
                        std::span<std::byte> read = {});

  Commons& commons_;
  const Device& device_;
  const std::shared_ptr<MemoryMeter> meter_;
  std::vector<PinnedRange> pins_;
  TimeSliceGate::Lane lane_;
  std::atomic<bool> launched_ = false;
  std::atomic<bool> has_grid_ = false;
};

}  // namespace reprise::cuda
