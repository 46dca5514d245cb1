#include "server/backend/cuda/cuda_backend.h"

#include <cstdlib>
#include <utility>

#include "kernels/preludes.h"
#include "server/backend/cuda/code.h"
#include "server/backend/cuda/facts.h"
#include "server/backend/cuda/instance.h"
#include "server/backend/cuda/products.h"
#include "server/backend/cuda/queue/queue.h"
#include "server/backend/cuda/toolkit.h"

namespace reprise::cuda {
namespace {

class CudaBackend : public Backend {
 public:
  CudaBackend(CodeCache& cache, std::unique_ptr<Device> device, DeviceInfo info, int architecture,
              const BackendOptions& options)
      : cache_(cache),
        device_(std::move(device)),
        info_(std::move(info)),
        architecture_(architecture),
        toolchain_(Toolchain(*device_, architecture, kCudaPrelude)),
        meter_(MemoryMeter::ForDaemon(info_, options)),
        commons_(*device_, info_.limits.processors),
        toolkit_(*device_, info_.limits, architecture, cache) {}
  ~CudaBackend() override { cache_.Clear(); }

  absl::Status Start() { return commons_.Open(); }

  const DeviceInfo& info() const override { return info_; }
  absl::StatusOr<std::map<std::string, std::string>> Describe() override {
    return FactsOf(*device_);
  }
  int64_t bytes_in_use() const override { return meter_->device_bytes(); }

  absl::StatusOr<std::unique_ptr<Queue>> NewQueue(int64_t max_bytes) override {
    RETURN_IF_ERROR(device_->fault());
    return std::make_unique<CudaQueue>(commons_, meter_->ForSession(max_bytes));
  }

  absl::StatusOr<std::shared_ptr<const Code>> Compile(const Source& source) override {
    return cache_.Get(
        toolchain_, source.text,
        [&] { return device_->Enter().compile(kCudaPrelude + source.text, architecture_); },
        [&](const std::string& image) {
          return CudaCode::Load(*device_, image, CudaCode::KernelsOf(source));
        });
  }

  absl::StatusOr<std::shared_ptr<const Task>> Prepare(const Callee& callee,
                                                      const Sizes& sizes) override {
    if (const auto* product = dynamic_cast<const DenseProduct*>(&callee))
      return NewProductTask(toolkit_, *product, sizes);
    return static_cast<const Operation&>(callee).ForCuda(sizes, toolkit_);
  }

  absl::StatusOr<std::unique_ptr<Instance>> Instantiate(const Job& job) override {
    device_->gate().AwaitRoom();
    return CudaInstance::Create(*device_, job);
  }

  absl::Status Signal(uint64_t address) override { return commons_.side.Signal(address); }
  absl::Status Probe() override { return commons_.side.Probe(); }

 private:
  CodeCache& cache_;
  const std::unique_ptr<Device> device_;
  const DeviceInfo info_;
  const int architecture_;
  const std::string toolchain_;
  const std::shared_ptr<MemoryMeter> meter_;
  Commons commons_;
  Toolkit toolkit_;
};

}  // namespace

void PrepareEnvironment() {
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", absl::StrCat(kHardwareQueues).c_str(), 1);
}

absl::StatusOr<std::unique_ptr<Backend>> NewCudaBackend(CodeCache& cache, Driver driver,
                                                        int ordinal,
                                                        const BackendOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Device> device,
                   Device::Open(std::move(driver), ordinal, options.on_fault));
  ASSIGN_OR_RETURN(DeviceInfo info, InfoOf(*device));
  ASSIGN_OR_RETURN(const int architecture, ArchitectureOf(*device));
  auto backend = std::make_unique<CudaBackend>(cache, std::move(device), std::move(info),
                                               architecture, options);
  RETURN_IF_ERROR(backend->Start());
  return backend;
}

}  // namespace reprise::cuda
