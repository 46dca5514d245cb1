#include "server/backend/cuda/queue/queue.h"

#include <algorithm>
#include <functional>

#include "server/base/nvtx.h"

namespace reprise::cuda {

struct CudaQueue::Registration {
  ~Registration() {
    device.gate().Now(
        [this] { REPRISE_CU(device, cuMemHostUnregister, host.data()).IgnoreError(); });
  }

  const Device& device;
  HostCharge charge;
  std::span<std::byte> host;
};

absl::Status Commons::Open() {
  RETURN_IF_ERROR(side.Allocate());
  RETURN_IF_ERROR(memory.Open());
  return streams.Allocate();
}

bool CudaQueue::holds_up_others() const {
  return launched_ && (device_.gate().contended() || commons_.streams.contended() ||
                       (has_grid_ && commons_.grids.contended()));
}

absl::StatusOr<Memory> CudaQueue::Allocate(int64_t bytes) {
  const auto release = [&commons = commons_](const Allocation& gone) {
    commons.side.Settle().IgnoreError();
    commons.memory.Free(gone.address);
  };
  ASSIGN_OR_RETURN(Memory memory,
                   meter_->Take(bytes, [&] { return commons_.memory.Allocate(bytes); }, release));
  RETURN_IF_ERROR(Zero(memory->address, bytes));
  return memory;
}

absl::StatusOr<HostCharge> CudaQueue::Pin(std::span<std::byte> host) {
  ASSIGN_OR_RETURN(HostCharge charge, Charge(host.size()));
  if (host.empty()) return charge;
  RETURN_IF_ERROR(REPRISE_CU(device_, cuMemHostRegister, host.data(), host.size(), 0));
  auto pin = std::make_shared<const Registration>(device_, std::move(charge), host);
  std::erase_if(pins_, [](const PinnedRange& range) { return range.handle.expired(); });
  pins_.push_back({pin, host});
  return pin;
}

bool CudaQueue::IsPinned(std::span<const std::byte> data) const {
  return !data.empty() && std::ranges::any_of(pins_, [&](const PinnedRange& pin) {
    return !pin.handle.expired() && std::less_equal()(pin.host.data(), data.data()) &&
           std::less_equal()(&data.back(), &pin.host.back());
  });
}

absl::Status CudaQueue::OnStream(absl::FunctionRef<absl::Status(CUstream, std::byte*)> enqueue,
                                 std::span<std::byte> read) {
  const StreamPool::Lease lease = commons_.streams.Borrow(lane_.held);
  absl::Status status = enqueue(lease->stream.get(), lease->staging);
  status.Update(lease->Wait());
  if (status.ok()) std::copy_n(lease->staging, read.size(), read.data());
  return status;
}

absl::Status CudaQueue::Zero(uint64_t address, int64_t bytes) {
  if (bytes == 0) return absl::OkStatus();
  RETURN_IF_ERROR(commons_.side.Settle());
  return OnStream([&](CUstream stream, std::byte*) {
    return REPRISE_CU(device_, cuMemsetD8Async, address, 0, bytes, stream);
  });
}

absl::Status CudaQueue::Copy(uint64_t target, uint64_t source, int64_t bytes) {
  if (bytes == 0) return absl::OkStatus();
  return OnStream([&](CUstream stream, std::byte*) {
    return REPRISE_CU(device_, cuMemcpyDtoDAsync, target, source, bytes, stream);
  });
}

absl::Status CudaQueue::Launch(CUgraphExec exec, int grid_blocks, const Exchange& exchange) {
  const auto& [address, zeroed_bytes, read, gives_up] = exchange;
  const size_t staged = std::min(read.size(), StreamPool::kStagingBytes);
  const auto enqueue = [&](CUstream stream, std::byte* staging) -> absl::Status {
    launched_ = true;
    if (zeroed_bytes > 0) {
      RETURN_IF_ERROR(REPRISE_CU(device_, cuMemsetD8Async, address, 0, zeroed_bytes, stream));
    }
    RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphLaunch, exec, stream));
    if (staged == 0) return absl::OkStatus();
    return REPRISE_CU(device_, cuMemcpyDtoHAsync, staging, address, staged, stream);
  };
  has_grid_ = grid_blocks > 0;
  if (has_grid_ && !commons_.grids.Acquire(grid_blocks, gives_up, &lane_.held))
    return absl::CancelledError("the time slice was not launched");
  absl::Status status;
  device_.gate().Run(lane_, [&] {
    const NvtxRange range("launch");
    status = OnStream(enqueue, read.first(staged));
    launched_ = false;
  });
  if (has_grid_) commons_.grids.Release(grid_blocks);
  RETURN_IF_ERROR(status);
  return Read(address + staged, read.subspan(staged));
}

absl::Status CudaQueue::Write(uint64_t address, std::span<const std::byte> data) {
  const bool pinned = IsPinned(data);
  const size_t piece = pinned ? data.size() : StreamPool::kStagingBytes;
  for (size_t done = 0; done < data.size(); done += piece) {
    const size_t bytes = std::min(piece, data.size() - done);
    RETURN_IF_ERROR(OnStream([&](CUstream stream, std::byte* staging) {
      if (!pinned) std::copy_n(&data[done], bytes, staging);
      return REPRISE_CU(device_, cuMemcpyHtoDAsync, address + done, pinned ? data.data() : staging,
                        bytes, stream);
    }));
  }
  return absl::OkStatus();
}

absl::Status CudaQueue::Read(uint64_t address, std::span<std::byte> data) {
  const bool pinned = IsPinned(data);
  const size_t piece = pinned ? data.size() : StreamPool::kStagingBytes;
  for (size_t done = 0; done < data.size(); done += piece) {
    const size_t bytes = std::min(piece, data.size() - done);
    const auto enqueue = [&](CUstream stream, std::byte* staging) {
      return REPRISE_CU(device_, cuMemcpyDtoHAsync, pinned ? data.data() : staging, address + done,
                        bytes, stream);
    };
    RETURN_IF_ERROR(OnStream(enqueue, data.subspan(done, pinned ? 0 : bytes)));
  }
  return absl::OkStatus();
}

}  // namespace reprise::cuda
