// Calls to CUB's radix sort.
#pragma once

#include <mutex>
#include <set>
#include <tuple>

#include "kernels/sort/radix_sort.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

// The runtime loads a kernel when it is first used, and compiles it then for a GPU that is newer
// than the build. A load waits for all running work, so the first call of each kind is made between
// slices. Thread-safe.
class RadixSorts {
 public:
  explicit RadixSorts(const Device& device) : device_(device) {}

  // See sorting::RadixSort.
  absl::Status Call(sorting::RadixSort& sort) {
    // CUB has other kernels for what fits one block, and then asks for one byte.
    const bool adds = sort.graph != nullptr;
    const Kind kind(sort.key_type, sort.value_bytes, sort.descending, adds,
                    adds && sort.temporary_bytes <= 1);
    std::unique_lock lock(mutex_);
    const bool loaded = loaded_.contains(kind);
    lock.unlock();
    absl::Status status;
    const auto call = [&] { status = REPRISE_CU(device_, radix_sort, &sort); };
    loaded ? call() : device_.gate().Now(call);
    lock.lock();
    if (status.ok()) loaded_.insert(kind);
    return status;
  }

 private:
  using Kind = std::tuple<sorting::KeyType, int, bool, bool, bool>;

  const Device& device_;
  std::mutex mutex_;
  std::set<Kind> loaded_;  // guarded by mutex_
};

}  // namespace reprise::cuda
