// Calls to CUB's radix sort.
#pragma once

#include <set>
#include <tuple>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/cuda/device.h"
#include "server/ops/sort/kernels/capture.h"
#include "server/ops/sort/kernels/radix_sort.h"

namespace reprise::cuda {

// The runtime loads a kernel when it is first used, and compiles it then for a GPU that is newer
// than the build. A load waits for all running work, so the first call of each kind is made between
// time slices. Thread-safe.
class RadixSorts {
 public:
  explicit RadixSorts(const Device& device) : device_(device) {}

  // See sorting::RadixSort.
  absl::Status Call(sorting::RadixSort& sort) {
    // CUB has other kernels for what fits one block, and then asks for one byte.
    const bool adds = sort.graph != nullptr;
    const Kind kind(sort.key_type, sort.value_bytes, sort.descending, adds,
                    adds && sort.temporary_bytes <= 1);
    absl::Status status;
    const auto call = [&] {
      status = device_.CallLibrary("radix_sort", sorting::CaptureRadixSort, sort);
    };
    IsLoaded(kind) ? call() : device_.gate().Now(call);
    const absl::MutexLock lock(mutex_);
    if (status.ok()) loaded_.insert(kind);
    return status;
  }

 private:
  using Kind = std::tuple<sorting::KeyType, int, bool, bool, bool>;

  bool IsLoaded(const Kind& kind) {
    const absl::MutexLock lock(mutex_);
    return loaded_.contains(kind);
  }

  const Device& device_;
  absl::Mutex mutex_;
  std::set<Kind> loaded_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace reprise::cuda
