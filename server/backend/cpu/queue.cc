#include "server/backend/cpu/queue.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "server/base/host.h"

namespace reprise {
namespace {

class CpuQueue : public Queue {
 public:
  explicit CpuQueue(std::shared_ptr<MemoryMeter> meter) : meter_(std::move(meter)) {}

  int64_t bytes_in_use() const override { return meter_->device_bytes(); }
  absl::StatusOr<Memory> Allocate(int64_t bytes) override {
    // calloc gets large blocks zeroed by the system, but does not align them for vector loads. The
    // byte before an array says how far it is from its block's start.
    constexpr uint64_t kLine = 64;
    const auto allocate = [&]() -> absl::StatusOr<uint64_t> {
      // The ranks of a batch job share the daemon's control group.
      constexpr int64_t kWorthAsking = 16 << 20;
      if (bytes >= kWorthAsking && bytes > ReadCgroupLimits().free_bytes - kWorthAsking)
        return absl::ResourceExhaustedError(
            "the processes of the daemon's control group have left too little memory");
      const auto block = reinterpret_cast<uint64_t>(std::calloc(bytes + kLine, 1));
      if (block == 0) return absl::ResourceExhaustedError("the host is out of memory");
      const uint64_t address = (block + kLine) / kLine * kLine;
      *HostPointer(address - 1) = static_cast<std::byte>(address - block);
      constexpr uint64_t kHugePage = 2 << 20;
      if (bytes >= 2 * static_cast<int64_t>(kHugePage)) {
        const uint64_t first = (address + kHugePage - 1) / kHugePage * kHugePage;
        madvise(HostPointer(first), (address + bytes - first) / kHugePage * kHugePage,
                MADV_HUGEPAGE);
      }
      return address;
    };
    return meter_->Take(bytes, allocate, [](const Allocation& gone) {
      std::free(
          HostPointer(gone.address - std::to_integer<uint64_t>(*HostPointer(gone.address - 1))));
    });
  }
  absl::StatusOr<HostCharge> Charge(int64_t bytes) override { return meter_->Charge(bytes); }
  absl::StatusOr<HostCharge> Pin(std::span<std::byte> host) override { return Charge(host.size()); }
  absl::Status Zero(uint64_t address, int64_t bytes) override {
    std::fill_n(HostPointer(address), bytes, std::byte());
    return absl::OkStatus();
  }
  absl::Status Write(uint64_t address, std::span<const std::byte> data) override {
    std::ranges::copy(data, HostPointer(address));
    return absl::OkStatus();
  }
  absl::Status Copy(uint64_t target, uint64_t source, int64_t bytes) override {
    return Write(target, {HostPointer(source), static_cast<size_t>(bytes)});
  }
  absl::Status Read(uint64_t address, std::span<std::byte> data) override {
    std::copy_n(HostPointer(address), data.size(), data.data());
    return absl::OkStatus();
  }
  absl::Status Synchronize() override { return absl::OkStatus(); }

 private:
  const std::shared_ptr<MemoryMeter> meter_;
};

}  // namespace

std::unique_ptr<Queue> NewCpuQueue(std::shared_ptr<MemoryMeter> meter) {
  return std::make_unique<CpuQueue>(std::move(meter));
}

}  // namespace reprise
