#include "server/backend/cpu/cpu_backend.h"

#include <thread>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "kernels/cpu/target.h"
#include "server/backend/cpu/instance.h"
#include "server/backend/cpu/queue.h"
#include "server/backend/cpu/thread_pool.h"
#include "server/backend/memory_meter.h"
#include "server/backend/tool.h"
#include "server/base/abandon.h"
#include "server/base/host.h"
#include "server/base/semaphore.h"

namespace reprise {
namespace {

class CpuBackend : public Backend {
 public:
  CpuBackend(CodeCache& cache, std::string compiler, int threads, const BackendOptions& options)
      : cache_(cache),
        compiler_(std::move(compiler)),
        info_{"cpu",
              absl::StrCat("CPU, ", threads, threads == 1 ? " thread" : " threads"),
              Target::kCpu,
              {.processors = threads},
              UsableHostBytes()},
        meter_(MemoryMeter::ForDaemon(info_, options)),
        pool_(threads) {}

  const DeviceInfo& info() const override { return info_; }
  absl::StatusOr<std::map<std::string, std::string>> Describe() override {
    RETURN_IF_ERROR(Toolchain().status());
    ASSIGN_OR_RETURN(const std::string version, RunTool({compiler_, "--version"}, ""));
    return std::map<std::string, std::string>{{"compiler", version.substr(0, version.find('\n'))}};
  }
  int64_t bytes_in_use() const override { return meter_->device_bytes(); }

  absl::StatusOr<std::unique_ptr<Queue>> NewQueue(int64_t max_bytes) override {
    return NewCpuQueue(meter_->ForSession(max_bytes));
  }

  absl::StatusOr<std::shared_ptr<const Code>> Compile(const Source& source) override {
    ASSIGN_OR_RETURN(const std::string toolchain, Toolchain());
    return cache_.Get(
        toolchain, source.text, [&] { return CompileForCpu(compiler_, source); },
        [&](const std::string& image) { return LoadCpuCode(image, source); });
  }

  absl::StatusOr<std::shared_ptr<const Task>> Prepare(const Callee& callee,
                                                      const Sizes& sizes) override {
    return static_cast<const Operation&>(callee).ForCpu(sizes);
  }

  absl::StatusOr<std::unique_ptr<Instance>> Instantiate(const Job& job) override {
    return NewCpuInstance(pool_, job);
  }

  absl::Status Signal(uint64_t address) override {
    kernels::StoreRelaxed(reinterpret_cast<uint32_t*>(HostPointer(address)), 1);
    return absl::OkStatus();
  }

  // The device is the processor that runs this.
  absl::Status Probe() override { return absl::OkStatus(); }

 private:
  // The compiler's predefined macros name its version and this processor's instruction sets.
  absl::StatusOr<std::string> Toolchain() {
    if (!asking_.Lock(Abandoned)) return AbandonedError();
    const CancellableMutex::Held held(asking_);
    if (!toolchain_.empty()) return toolchain_;
    const absl::StatusOr<std::string> macros =
        RunTool({compiler_, "-march=native", "-E", "-dM", "-x", "c++", "-"}, "");
    if (absl::IsCancelled(macros.status())) return macros.status();
    if (!macros.ok()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the CPU back end needs GCC or Clang; install one, or name it in REPRISE_CXX: ",
          macros.status().message()));
    }
    return toolchain_ = Sha256(*macros + CpuFlagsAndPrelude());
  }

  CodeCache& cache_;
  const std::string compiler_;
  const DeviceInfo info_;
  const std::shared_ptr<MemoryMeter> meter_;
  ThreadPool pool_;
  CancellableMutex asking_;
  std::string toolchain_ ABSL_GUARDED_BY(asking_);
  // Asks the compiler while the daemon starts. After a failure, the next Compile asks again.
  const std::jthread asker_{[this](const std::stop_token& stop) {
    const AbandonWhen exiting([&] { return stop.stop_requested(); });
    Toolchain().IgnoreError();
  }};
};

}  // namespace

std::unique_ptr<Backend> NewCpuBackend(CodeCache& cache, std::string compiler, int threads,
                                       const BackendOptions& options) {
  if (threads == 0) threads = UsableProcessors();
  return std::make_unique<CpuBackend>(cache, std::move(compiler), threads, options);
}

}  // namespace reprise
