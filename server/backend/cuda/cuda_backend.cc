#include "server/backend/cuda/cuda_backend.h"

#include <array>
#include <mutex>
#include <utility>

#include "kernels/preludes.h"
#include "server/backend/cuda/code.h"
#include "server/backend/cuda/instance.h"
#include "server/backend/cuda/queue.h"
#include "server/backend/cuda/user_kernel.h"

namespace reprise::cuda {
namespace {

class CudaBackend : public Backend {
 public:
  CudaBackend(CodeCache& cache, std::unique_ptr<Device> device, DeviceInfo info, int architecture)
      : cache_(cache),
        device_(std::move(device)),
        info_(std::move(info)),
        architecture_(architecture),
        toolchain_(CodeCache::Digest(
            absl::StrCat(device_->Enter().compiler_identity, " sm_", architecture, kCudaPrelude))),
        meter_(info_.capacity_bytes),
        sorter_(*device_, info_.limits, architecture, cache) {}
  ~CudaBackend() override { cache_.Clear(); }

  const DeviceInfo& info() const override { return info_; }
  int64_t bytes_in_use() const override { return meter_.in_use(); }
  absl::StatusOr<std::unique_ptr<Queue>> NewQueue() override {
    return CudaQueue::Create(*device_, meter_);
  }

  absl::StatusOr<std::shared_ptr<const Code>> Compile(const Source& source) override {
    return cache_.Get(
        toolchain_, source.text,
        [&] { return device_->Enter().compile(kCudaPrelude + source.text, architecture_); },
        [&](const std::string& image) {
          return CudaCode::Load(*device_, image, source.arguments.size());
        });
  }

  absl::StatusOr<std::shared_ptr<const UserKernel>> LoadKernel(const reprise::Module& module,
                                                               const std::string& entry,
                                                               unsigned shared_bytes) override {
    return LoadUserKernel(*device_, cache_, architecture_, module, entry, shared_bytes);
  }

  absl::StatusOr<int64_t> SortScratchBytes(const SortJob& job) override {
    return sorter_.ScratchBytes(job);
  }

  absl::StatusOr<std::unique_ptr<Instance>> Instantiate(const Job& job) override {
    return CudaInstance::Create(*device_, sorter_, job);
  }

  // A copy on a stream of its own needs no multiprocessor, so it lands even when the GPU is full.
  absl::Status Signal(uint64_t address) override {
    const std::lock_guard lock(mutex_);
    if (!side_) {
      ASSIGN_OR_RETURN(side_, NewQueue());
    }
    constexpr std::array<uint32_t, 1> kOne = {1};
    RETURN_IF_ERROR(side_->Write(address, std::as_bytes(std::span(kOne))));
    return side_->Synchronize();
  }

 private:
  CodeCache& cache_;
  const std::unique_ptr<Device> device_;
  const DeviceInfo info_;
  const int architecture_;
  const std::string toolchain_;
  MemoryMeter meter_;
  Sorter sorter_;
  std::mutex mutex_;
  std::unique_ptr<Queue> side_;  // guarded by mutex_
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> NewCudaBackend(CodeCache& cache, Driver driver,
                                                        int ordinal) {
  ASSIGN_OR_RETURN(std::unique_ptr<Device> device, Device::Open(std::move(driver), ordinal));
  std::array<char, 256> name{};
  size_t capacity = 0;
  RETURN_IF_ERROR(REPRISE_CU(*device, cuDeviceGetName, name.data(), name.size(), device->id()));
  RETURN_IF_ERROR(REPRISE_CU(*device, cuDeviceTotalMem, &capacity, device->id()));
  DeviceInfo info = {"cuda", name.data(), Target::kCuda, {}, static_cast<int64_t>(capacity)};
  ASSIGN_OR_RETURN(info.limits.processors,
                   device->Attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  ASSIGN_OR_RETURN(info.limits.threads_per_processor,
                   device->Attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR));
  ASSIGN_OR_RETURN(info.limits.threads_per_block,
                   device->Attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  ASSIGN_OR_RETURN(const int major,
                   device->Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  ASSIGN_OR_RETURN(const int minor,
                   device->Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  return std::make_unique<CudaBackend>(cache, std::move(device), std::move(info),
                                       10 * major + minor);
}

}  // namespace reprise::cuda
