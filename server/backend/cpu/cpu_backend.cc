#include "server/backend/cpu/cpu_backend.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "absl/strings/str_join.h"
#include "kernels/cpu_target.h"
#include "kernels/preludes.h"
#include "server/backend/cpu/shared_object.h"
#include "server/backend/cpu/sort.h"
#include "server/backend/cpu/thread_pool.h"
#include "server/backend/memory_meter.h"
#include "server/backend/tool.h"

namespace reprise {
namespace {

// None of these lets the compiler reassociate. The state is read through several types.
const std::vector<std::string> kFlags = {"-std=c++17",
                                         "-O2",
                                         "-march=native",
                                         "-ftree-vectorize",
                                         "-fopenmp-simd",
                                         "-fno-math-errno",
                                         "-fno-trapping-math",
                                         "-fno-strict-aliasing",
                                         "-fno-exceptions",
                                         "-fvisibility=hidden",
                                         "-w"};

using Kernel = void (*)(const uint64_t* words, kernels::Place place);

std::byte* Host(uint64_t address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The device's memory is the host's, and all work is done when a call returns.
class CpuQueue : public Queue {
 public:
  explicit CpuQueue(MemoryMeter& meter) : meter_(meter) {}

  absl::StatusOr<Memory> Allocate(int64_t bytes) override {
    const auto allocate = [&]() -> absl::StatusOr<uint64_t> {
      void* memory = std::calloc(bytes, 1);
      if (memory == nullptr) return absl::ResourceExhaustedError("the host is out of memory");
      return reinterpret_cast<uint64_t>(memory);
    };
    return meter_.Take(bytes, allocate, [](uint64_t address) { std::free(Host(address)); });
  }
  absl::Status Zero(uint64_t address, int64_t bytes) override {
    std::fill_n(Host(address), bytes, std::byte());
    return absl::OkStatus();
  }
  absl::Status Write(uint64_t address, std::span<const std::byte> data) override {
    std::ranges::copy(data, Host(address));
    return absl::OkStatus();
  }
  absl::Status Copy(uint64_t target, uint64_t source, int64_t bytes) override {
    return Write(target, {Host(source), static_cast<size_t>(bytes)});
  }
  absl::Status Read(uint64_t address, std::span<std::byte> data) override {
    std::copy_n(Host(address), data.size(), data.data());
    return absl::OkStatus();
  }
  absl::Status Synchronize() override { return absl::OkStatus(); }

 private:
  MemoryMeter& meter_;
};

struct CpuCode : Code {
  int ResidentBlocks(int, int) const override { return 1; }

  SharedObject object;
  Kernel begin = nullptr;
  std::vector<Kernel> stages;
};

class CpuInstance : public Instance {
 public:
  CpuInstance(ThreadPool& pool, Job job) : pool_(pool), job_(std::move(job)) {}

  absl::StatusOr<std::optional<std::string>> Update(const Job& job) override {
    job_ = job;
    return std::nullopt;
  }

  absl::Status Begin(Queue&) override {
    code().begin(job_.begin_words.data(), {0, 1});
    return absl::OkStatus();
  }

  absl::Status Run(Queue&, int index) override {
    const Segment& segment = job_.plan->segments[index];
    if (segment.external != nullptr) SortOnCpu(std::get<SortJob>(job_.externals.at(index)));
    for (int stage = segment.first_stage; stage <= segment.last_stage; ++stage) {
      const int blocks = job_.launches[stage].blocks;
      pool_.Run(blocks, [&](int block) {
        code().stages[stage](job_.words[stage].data(), {block, blocks});
      });
    }
    return absl::OkStatus();
  }

 private:
  const CpuCode& code() const { return static_cast<const CpuCode&>(*job_.code); }

  ThreadPool& pool_;
  Job job_;
};

class CpuBackend : public Backend {
 public:
  CpuBackend(CodeCache& cache, std::string compiler, int threads)
      : cache_(cache),
        compiler_(std::move(compiler)),
        info_{"cpu",
              absl::StrCat("CPU, ", threads, threads == 1 ? " thread" : " threads"),
              Target::kCpu,
              {.processors = threads},
              sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)},
        meter_(info_.capacity_bytes),
        pool_(threads) {}

  const DeviceInfo& info() const override { return info_; }
  int64_t bytes_in_use() const override { return meter_.in_use(); }
  absl::StatusOr<std::unique_ptr<Queue>> NewQueue() override {
    return std::make_unique<CpuQueue>(meter_);
  }

  absl::StatusOr<std::shared_ptr<const Code>> Compile(const Source& source) override {
    ASSIGN_OR_RETURN(const std::string toolchain, Toolchain());
    const auto compile = [&] {
      return BuildSharedObject(compiler_, kFlags, kCpuPrelude + source.text);
    };
    return cache_.Get(
        toolchain, source.text, compile,
        [&](const std::string& image) -> absl::StatusOr<std::shared_ptr<const Code>> {
          auto code = std::make_shared<CpuCode>();
          ASSIGN_OR_RETURN(code->object, SharedObject::Load(image));
          code->begin = reinterpret_cast<Kernel>(code->object.Find(kBeginKernel));
          for (size_t stage = 0; stage < source.arguments.size(); ++stage) {
            code->stages.push_back(reinterpret_cast<Kernel>(code->object.Find(KernelName(stage))));
          }
          return code;
        });
  }

  absl::StatusOr<std::shared_ptr<const UserKernel>> LoadKernel(const Module&, const std::string&,
                                                               unsigned) override {
    return absl::UnimplementedError(
        "a kernel node needs the CUDA back end, and this daemon runs on the CPU");
  }

  absl::StatusOr<int64_t> SortScratchBytes(const SortJob& job) override {
    return CpuSortScratchBytes(job);
  }

  absl::StatusOr<std::unique_ptr<Instance>> Instantiate(const Job& job) override {
    return std::make_unique<CpuInstance>(pool_, job);
  }

  absl::Status Signal(uint64_t address) override {
    kernels::StoreRelaxed(reinterpret_cast<uint32_t*>(Host(address)), 1);
    return absl::OkStatus();
  }

 private:
  // The compiler's predefined macros name its version and this processor's instruction sets.
  absl::StatusOr<std::string> Toolchain() {
    const std::lock_guard lock(mutex_);
    if (!toolchain_.empty()) return toolchain_;
    const absl::StatusOr<std::string> macros =
        RunTool({compiler_, "-march=native", "-E", "-dM", "-x", "c++", "-"}, "");
    if (!macros.ok()) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the CPU back end needs GCC or Clang; install one, or name it in REPRISE_CXX: ",
          macros.status().message()));
    }
    return toolchain_ =
               CodeCache::Digest(absl::StrCat(*macros, absl::StrJoin(kFlags, " "), kCpuPrelude));
  }

  CodeCache& cache_;
  const std::string compiler_;
  const DeviceInfo info_;
  MemoryMeter meter_;
  ThreadPool pool_;
  std::mutex mutex_;
  std::string toolchain_;  // guarded by mutex_
};

}  // namespace

std::unique_ptr<Backend> NewCpuBackend(CodeCache& cache, std::string compiler, int threads) {
  cpu_set_t allowed;
  if (threads == 0)
    threads = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return std::make_unique<CpuBackend>(cache, std::move(compiler), threads);
}

}  // namespace reprise
