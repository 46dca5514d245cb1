// Driver handles and the objects behind them.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace reprise::sim {

inline std::atomic<uint64_t> last_handle = 0x5100'0000'0000;

// A value that no other handle of any kind has had, and that cannot be dereferenced.
template <typename Handle>
Handle NewHandle() {
  return std::bit_cast<Handle>(last_handle.fetch_add(1, std::memory_order_relaxed) + 1);
}

// Thread-safe. A stale or foreign handle finds null.
template <typename Handle, typename Object>
class HandleTable {
 public:
  Handle Add(std::shared_ptr<Object> object) {
    const auto handle = NewHandle<Handle>();
    const absl::MutexLock lock(mutex_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  std::shared_ptr<Object> Find(Handle handle) const {
    const absl::MutexLock lock(mutex_);
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }

  std::shared_ptr<Object> Remove(Handle handle) {
    const absl::MutexLock lock(mutex_);
    auto entry = objects_.extract(handle);
    return entry.empty() ? nullptr : std::move(entry.mapped());
  }

  std::vector<std::shared_ptr<Object>> All() const {
    const absl::MutexLock lock(mutex_);
    std::vector<std::shared_ptr<Object>> all;
    all.reserve(objects_.size());
    for (const auto& [handle, object] : objects_) all.push_back(object);
    return all;
  }

  int64_t size() const {
    const absl::MutexLock lock(mutex_);
    return std::ssize(objects_);
  }

 private:
  mutable absl::Mutex mutex_;
  std::map<Handle, std::shared_ptr<Object>> objects_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace reprise::sim
