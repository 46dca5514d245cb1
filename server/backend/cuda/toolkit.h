// What library operations have of a GPU.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/cache/code_cache.h"
#include "server/backend/cuda/device.h"
#include "server/compiler/tune/launch.h"

namespace reprise::cuda {

// One for each back end. Thread-safe.
class Toolkit {
 public:
  // `device` and `cache` outlive it.
  Toolkit(const Device& device, const DeviceLimits& limits, int architecture, CodeCache& cache)
      : device_(device), limits_(limits), architecture_(architecture), cache_(cache) {}

  const Device& device() const { return device_; }
  const DeviceLimits& limits() const { return limits_; }
  // 90 for sm_90.
  int architecture() const { return architecture_; }
  CodeCache& cache() const { return cache_; }

  // The device's one State, for what all calls of an operation have in common. The first use makes
  // it as State(*this), which must neither block nor call Shared.
  template <typename State>
  State& Shared() {
    const absl::MutexLock lock(mutex_);
    std::shared_ptr<void>& state = states_[typeid(State)];
    if (!state) state = std::make_shared<State>(*this);
    return *static_cast<State*>(state.get());
  }

  // As Device::CallLibrary. A library loads a kernel when it first picks it, which waits for all
  // running work. So the first call for each `shape` is made between time slices.
  template <typename Request>
  absl::Status CallLibrary(const char* name, std::vector<int64_t> shape,
                           CUresult (*function)(Request*), Request& request) {
    absl::Status status;
    const auto call = [&] { status = device_.CallLibrary(name, function, request); };
    IsNew(name, std::move(shape)) ? device_.gate().Now(call) : call();
    return status;
  }

 private:
  bool IsNew(const char* name, std::vector<int64_t> shape) {
    constexpr size_t kMostRemembered = 4096;
    const absl::MutexLock lock(mutex_);
    if (shapes_.size() == kMostRemembered) shapes_.clear();
    return shapes_.emplace(name, std::move(shape)).second;
  }

  const Device& device_;
  const DeviceLimits limits_;
  const int architecture_;
  CodeCache& cache_;
  absl::Mutex mutex_;
  std::set<std::pair<std::string, std::vector<int64_t>>> shapes_ ABSL_GUARDED_BY(mutex_);
  std::map<std::type_index, std::shared_ptr<void>> states_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace reprise::cuda
