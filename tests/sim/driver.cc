#include "tests/sim/driver.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/synchronization/mutex.h"
#include "tests/sim/compiler.h"
#include "tests/sim/device.h"
#include "tests/sim/stats.h"

namespace reprise::sim {
namespace {

// The name by which server/ops/sort calls CUB.
constexpr char kRadixSort[] = "radix_sort";
constexpr char kDenseProduct[] = "dense_product";

struct Options {
  uint64_t seed = 1;
  // The function to fail, or "*", and at which of its calls.
  std::string fail_function;
  int64_t fail_call = 0;
  bool fault = false;  // whether the context dies of it
  std::string stats_path;
  Hardware hardware = {};
};

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool IsDriverFunction(std::string_view name) {
#define SIM_NAME(function) #function,
  constexpr std::string_view kNames[] = {REPRISE_DRIVER_FUNCTIONS(SIM_NAME) kRadixSort,
                                         kDenseProduct};
#undef SIM_NAME
  return absl::c_linear_search(kNames, name);
}

absl::StatusOr<Options> ReadOptions() {
  Options options = {.stats_path = Environment("REPRISE_SIM_STATS")};
  const std::string seed = Environment("REPRISE_SIM_SEED");
  if (!seed.empty() && !absl::SimpleAtoi(seed, &options.seed)) {
    return absl::InvalidArgumentError("REPRISE_SIM_SEED must be a whole number");
  }
  if (const std::string shape = Environment("REPRISE_SIM_SHAPE"); !shape.empty()) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(shape, 'x');
    Hardware& wanted = options.hardware;
    if (!absl::SimpleAtoi(parts.first, &wanted.multiprocessors) ||
        !absl::SimpleAtoi(parts.second, &wanted.threads_per_block) || wanted.multiprocessors < 1 ||
        wanted.threads_per_block < kWarpSize) {
      return absl::InvalidArgumentError("REPRISE_SIM_SHAPE must be like 72x128");
    }
  }
  options.hardware.exclusive = Environment("REPRISE_SIM_MODE") == "exclusive";
  options.hardware.mps = Environment("REPRISE_SIM_MODE") == "mps";
  options.fault = !Environment("REPRISE_SIM_FAULT").empty();
  const char* variable = options.fault ? "REPRISE_SIM_FAULT" : "REPRISE_SIM_FAIL";
  if (const std::string fail = Environment(variable); !fail.empty()) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(fail, ':');
    options.fail_function = parts.first;
    if ((parts.first != "*" && !IsDriverFunction(parts.first)) ||
        !absl::SimpleAtoi(parts.second, &options.fail_call) || options.fail_call < 1) {
      return absl::InvalidArgumentError(
          absl::StrCat(variable, " must be like cuMemAlloc:3 or *:20"));
    }
  }
  return options;
}

// A caller cannot repeat a call that releases or waits, so these do their work even as they fail.
bool WorksWhileFailing(std::string_view name) {
  return absl::EndsWith(name, "Destroy") || absl::StartsWith(name, "cuMemFree") ||
         name == "cuModuleUnload" || name == "cuMemHostUnregister" ||
         name == "cuDevicePrimaryCtxRelease" || absl::EndsWith(name, "Synchronize");
}

CUresult InjectedError(std::string_view name) {
  if (absl::StrContains(name, "Alloc")) return CUDA_ERROR_OUT_OF_MEMORY;
  return name == "cuGraphExecUpdate" ? CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE : CUDA_ERROR_UNKNOWN;
}

// A device, and what stands between it and the table: failures on request, messages and counts.
class Simulator {
 public:
  explicit Simulator(Options options) : options_(std::move(options)), device_(options_.seed) {
    if (options_.stats_path.empty()) return;
    stats_file_ = open(options_.stats_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    PCHECK(stats_file_ >= 0) << options_.stats_path;
    WriteStats();
  }
  ~Simulator() {
    if (stats_file_ >= 0) close(stats_file_);
  }

  Device& device() { return device_; }

  CUresult Call(std::string_view name, absl::FunctionRef<Result()> work) {
    // How often a caller polls is a matter of timing, so that is neither counted nor failed.
    if (name == "cuGetErrorString" || name == "cuEventQuery") return work().code;
    const bool inject = (options_.fail_function == "*" || options_.fail_function == name) &&
                        ++matching_calls_ == options_.fail_call;
    Result result;
    if (!inject || WorksWhileFailing(name)) result = work();
    if (inject) result = {InjectedError(name), "failed on request"};
    if (inject && options_.fault) {
      result.code = CUDA_ERROR_ILLEGAL_ADDRESS;
      device_.Fault(result);
    }
    if (!result.why.empty())
      std::fputs(absl::StrCat("sim: ", name, ": ", result.why, "\n").c_str(), stderr);
    if (stats_file_ >= 0) Record(name, result.ok());
    return result.code;
  }

  // What is wrong with the device for a process that is ending, or nothing.
  std::string Complaint() const {
    if (device_.faulted()) return "the device faulted";
    Stats live;
    device_.Count(&live);
    if (live.allocations + live.modules + live.graphs + live.executables + live.streams == 0) {
      return "";
    }
    return absl::StrCat("leaked ", live.allocations, " allocations (",
                        live.device_bytes + live.pinned_bytes, " bytes), ", live.modules,
                        " modules, ", live.graphs, " graphs, ", live.executables,
                        " executables and ", live.streams, " streams");
  }

 private:
  void Record(std::string_view name, bool ok) {
    const absl::MutexLock lock(mutex_);
    ++stats_.calls;
    stats_.failures += !ok;
    stats_.instantiations += ok && name == "cuGraphInstantiateWithFlags";
    stats_.updates += ok && name == "cuGraphExecUpdate";
    stats_.launches += ok && name == "cuGraphLaunch";
    WriteStats();
  }

  void WriteStats() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    device_.Count(&stats_);
    const std::string text = FormatStats(stats_);
    PCHECK(pwrite(stats_file_, text.data(), text.size(), 0) == std::ssize(text));
  }

  const Options options_;
  Device device_;
  std::atomic<int64_t> matching_calls_ = 0;
  int stats_file_ = -1;
  absl::Mutex mutex_;
  Stats stats_ ABSL_GUARDED_BY(mutex_);
};

// The table holds plain function pointers, so they find their device here.
Simulator* simulator = nullptr;

void CheckAtExit() {
  const std::string complaint = simulator->Complaint();
  if (complaint.empty()) return;
  std::fprintf(stderr, "sim: %s\n", complaint.c_str());
  std::fflush(nullptr);
  std::_Exit(kUncleanExit);
}

}  // namespace

absl::StatusOr<cuda::Driver> LoadDriver() {
  absl::StatusOr<Options> options = ReadOptions();
  if (!options.ok()) return options.status();
  if (simulator == nullptr) CHECK_EQ(std::atexit(CheckAtExit), 0);
  delete std::exchange(simulator, nullptr);
  hardware = options->hardware;
  simulator = new Simulator(*std::move(options));

  cuda::Driver driver;
#define SIM_BIND(name)                                                                     \
  driver.name = [](auto... arguments) {                                                    \
    return simulator->Call(#name, [&] { return simulator->device().name(arguments...); }); \
  };
  REPRISE_DRIVER_FUNCTIONS(SIM_BIND)
#undef SIM_BIND
  driver.stand_ins[kRadixSort] = [](void* sort) {
    return simulator->Call(kRadixSort, [&] {
      return simulator->device().radix_sort(static_cast<sorting::RadixSort*>(sort));
    });
  };
  driver.stand_ins[kDenseProduct] = [](void* request) {
    return simulator->Call(kDenseProduct, [&] {
      return simulator->device().dense_product(static_cast<cuda::ProductRequest*>(request));
    });
  };
  driver.stand_ins["fft"] = [](void* request) {
    return simulator->Call("fft", [&] {
      return simulator->device().fourier_transform(static_cast<fft::FftRequest*>(request));
    });
  };
  driver.stand_ins["factorisation"] = [](void* request) {
    return simulator->Call("factorisation", [&] {
      return simulator->device().factorisation(static_cast<dense::SolverRequest*>(request));
    });
  };
  driver.has_cublas = driver.has_cufft = driver.has_cusolver =
      Environment("REPRISE_SIM_LIBRARIES") != "0";

  const std::string command = Environment("REPRISE_CXX");
  const Compiler compiler(command.empty() ? "c++" : command,
                          Environment("REPRISE_SIM_NVRTC") == "1");
  driver.compile = [compiler](std::string_view source, int /*architecture*/) {
    return compiler.Compile(source);
  };
  driver.compiler_identity = compiler.Identity();
  return driver;
}

}  // namespace reprise::sim
