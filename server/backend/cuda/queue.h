// A CUDA stream, with pinned memory that transfers pass through.
#pragma once

#include <memory>

#include "server/backend/backend.h"
#include "server/backend/cuda/device.h"
#include "server/backend/memory_meter.h"

namespace reprise::cuda {

class CudaQueue : public Queue {
 public:
  static absl::StatusOr<std::unique_ptr<CudaQueue>> Create(const Device& device,
                                                           MemoryMeter& meter);
  CudaQueue(const Device& device, MemoryMeter& meter)
      : device_(device), meter_(meter), staging_(device), stream_(device) {}
  ~CudaQueue() override;

  absl::StatusOr<Memory> Allocate(int64_t bytes) override;
  absl::Status Zero(uint64_t address, int64_t bytes) override;
  absl::Status Write(uint64_t address, std::span<const std::byte> data) override;
  absl::Status Copy(uint64_t target, uint64_t source, int64_t bytes) override;
  absl::Status Read(uint64_t address, std::span<std::byte> data) override;
  absl::Status Synchronize() override;

  absl::Status Launch(CUgraphExec exec);

 private:
  // Pinned bytes that no copy in flight uses.
  absl::StatusOr<std::byte*> Stage(size_t bytes);

  const Device& device_;
  MemoryMeter& meter_;
  Pinned staging_;  // made on first use
  size_t staged_ = 0;
  Stream stream_;
  bool busy_ = false;
};

}  // namespace reprise::cuda
