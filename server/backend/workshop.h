// The memory and the threads of work on the host whose size depends on the data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "server/backend/backend.h"

namespace reprise {

template <typename T>
using Charged = std::pmr::vector<T>;

// Thrown where work in a workshop ends early.
struct WorkFailure {
  absl::Status status;
};

// Its memory is charged to a queue, whose thread alone may start work here. It outlives what it
// allocates.
class Workshop : public std::pmr::memory_resource {
 public:
  static constexpr int64_t kPartLength = 4096;

  Workshop(Queue& queue, int threads) : queue_(queue), threads_(threads) {}

  int threads() const { return threads_; }
  static int64_t PartsOf(int64_t count) { return (count + kPartLength - 1) / kPartLength; }
  // Calls work(begin, end, thread) for each part of [0, count), side by side. No result may depend
  // on the thread.
  void ForEachPart(int64_t count, absl::FunctionRef<void(int64_t, int64_t, int)> work) const;
  // For loops over rows, each of which has so many entries. Only the queue's thread can tell.
  static void Poll(int64_t row, int64_t entries = 0) {
    constexpr int64_t kLongRow = 128;
    if (row % kPartLength == 0 || entries > kLongRow) ThrowIfAbandoned();
  }

 private:
  static void ThrowIfAbandoned();
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Queue& queue_;
  const int threads_;
  absl::Mutex mutex_;
  std::map<void*, HostCharge> charges_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace reprise
