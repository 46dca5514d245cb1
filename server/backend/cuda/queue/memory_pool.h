// Device memory, from the driver's pool.
#pragma once

#include <cstdint>

#include "server/backend/cuda/device.h"

namespace reprise::cuda {

// It works on a stream that runs no kernel, so unlike cuMemFree it waits for none. Thread-safe.
class MemoryPool {
 public:
  explicit MemoryPool(const Device& device) : device_(device), stream_(device) {}
  absl::Status Open();

  // Any stream may use the memory at once.
  absl::StatusOr<uint64_t> Allocate(int64_t bytes) const;
  // No work may be using it.
  void Free(uint64_t address) const;

 private:
  absl::Status Trim() const;

  const Device& device_;
  Stream stream_;
  CUmemoryPool pool_ = nullptr;
};

}  // namespace reprise::cuda
