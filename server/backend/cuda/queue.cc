#include "server/backend/cuda/queue.h"

#include <algorithm>

namespace reprise::cuda {
namespace {

constexpr size_t kStagingBytes = size_t{1} << 20;

}  // namespace

absl::StatusOr<std::unique_ptr<CudaQueue>> CudaQueue::Create(const Device& device,
                                                             MemoryMeter& meter) {
  auto queue = std::make_unique<CudaQueue>(device, meter);
  RETURN_IF_ERROR(REPRISE_CU(device, cuStreamCreate, queue->stream_.out(), CU_STREAM_NON_BLOCKING));
  return queue;
}

CudaQueue::~CudaQueue() { CudaQueue::Synchronize().IgnoreError(); }

absl::StatusOr<Memory> CudaQueue::Allocate(int64_t bytes) {
  const auto allocate = [&]() -> absl::StatusOr<uint64_t> {
    CUdeviceptr address = 0;
    // Whole words, since an atomic addition to a byte works on the word around it.
    RETURN_IF_ERROR(REPRISE_CU(device_, cuMemAlloc, &address, (bytes + 3) / 4 * 4));
    return address;
  };
  // cuMemFree waits for the work that is under way.
  ASSIGN_OR_RETURN(Memory memory,
                   meter_.Take(bytes, allocate, [device = &device_](uint64_t address) {
                     device->Enter().cuMemFree(address);
                   }));
  RETURN_IF_ERROR(Zero(memory->address, bytes));
  return memory;
}

absl::Status CudaQueue::Zero(uint64_t address, int64_t bytes) {
  if (bytes == 0) return absl::OkStatus();
  busy_ = true;
  return REPRISE_CU(device_, cuMemsetD8Async, address, 0, bytes, stream_.get());
}

absl::Status CudaQueue::Copy(uint64_t target, uint64_t source, int64_t bytes) {
  if (bytes == 0) return absl::OkStatus();
  busy_ = true;
  return REPRISE_CU(device_, cuMemcpyDtoDAsync, target, source, bytes, stream_.get());
}

absl::Status CudaQueue::Launch(CUgraphExec exec) {
  busy_ = true;
  return REPRISE_CU(device_, cuGraphLaunch, exec, stream_.get());
}

absl::StatusOr<std::byte*> CudaQueue::Stage(size_t bytes) {
  if (staging_.get() == nullptr) {
    RETURN_IF_ERROR(REPRISE_CU(device_, cuMemHostAlloc, staging_.out(), kStagingBytes, 0));
  }
  if (staged_ + bytes > kStagingBytes) {
    RETURN_IF_ERROR(Synchronize());
  }
  busy_ = true;
  return static_cast<std::byte*>(staging_.get()) +
         std::exchange(staged_, staged_ + (bytes + 7) / 8 * 8);
}

absl::Status CudaQueue::Write(uint64_t address, std::span<const std::byte> data) {
  for (size_t done = 0; done < data.size(); done += kStagingBytes) {
    const size_t bytes = std::min(kStagingBytes, data.size() - done);
    ASSIGN_OR_RETURN(std::byte * pinned, Stage(bytes));
    std::copy_n(&data[done], bytes, pinned);
    RETURN_IF_ERROR(
        REPRISE_CU(device_, cuMemcpyHtoDAsync, address + done, pinned, bytes, stream_.get()));
  }
  return absl::OkStatus();
}

absl::Status CudaQueue::Read(uint64_t address, std::span<std::byte> data) {
  for (size_t done = 0; done < data.size(); done += kStagingBytes) {
    const size_t bytes = std::min(kStagingBytes, data.size() - done);
    ASSIGN_OR_RETURN(std::byte * pinned, Stage(bytes));
    RETURN_IF_ERROR(
        REPRISE_CU(device_, cuMemcpyDtoHAsync, pinned, address + done, bytes, stream_.get()));
    RETURN_IF_ERROR(Synchronize());
    std::copy_n(pinned, bytes, &data[done]);
  }
  return Synchronize();
}

absl::Status CudaQueue::Synchronize() {
  if (busy_) {
    RETURN_IF_ERROR(REPRISE_CU(device_, cuStreamSynchronize, stream_.get()));
  }
  busy_ = false;
  staged_ = 0;
  return absl::OkStatus();
}

}  // namespace reprise::cuda
