// Simulated device memory and pinned host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "tests/sim/result.h"

namespace reprise::sim {

// Allocations are poisoned and end at a guard page. Touching a recently freed one is a segmentation
// fault. Where the processor has protection keys, so is touching device memory from a thread that
// has not called ActAsDevice. Thread-safe.
class Memory {
 public:
  enum class Kind { kDevice, kPinned };

  struct Usage {
    int64_t allocations = 0;
    int64_t bytes = 0;
  };

  Memory() = default;
  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  // Lets the calling thread touch device memory.
  static void ActAsDevice();

  Result Allocate(Kind kind, size_t size, void** address);
  // The host's half of a free in stream order: the memory no longer counts, and no new call may
  // name it, but it is there for queued work until Free.
  Result Retire(void* address);
  // ILLEGAL_ADDRESS, with the memory freed, if something wrote just past its end.
  Result Free(Kind kind, void* address, bool retired = false);

  Result Register(const void* address, size_t size);
  Result Unregister(const void* address);
  bool IsRegistered(const void* address) const;

  // Succeeds if the range lies within one allocation of device memory.
  Result CheckDeviceRange(const void* address, size_t size) const;
  // Succeeds if the range lies within one pinned allocation or registration, or starts in memory
  // that is not ours.
  Result CheckHostRange(const void* address, size_t size, bool* pinned) const;

  Usage usage(Kind kind) const;

 private:
  struct Allocation {
    Kind kind;
    bool retired = false;
    bool freed = false;
    std::span<unsigned char> bytes;
    std::span<unsigned char> mapping;

    bool Holds(const void* address, size_t size) const;
  };

  // The allocation, freed or not, whose mapping holds the address.
  const Allocation* Find(const void* address) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // The same for registered memory; empty if there is none.
  std::span<const unsigned char> FindRegistered(const void* address) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  // By the start of the mapping.
  std::map<const void*, Allocation> allocations_ ABSL_GUARDED_BY(mutex_);
  // Sizes, by start.
  std::map<const void*, size_t> registered_ ABSL_GUARDED_BY(mutex_);
  // Freed mappings whose addresses are not to be used again yet, oldest first.
  std::deque<std::span<unsigned char>> quarantine_ ABSL_GUARDED_BY(mutex_);
  std::map<Kind, Usage> usage_ ABSL_GUARDED_BY(mutex_) = {{Kind::kDevice, {}}, {Kind::kPinned, {}}};
};

// memcpy, but atomic 32 bits at a time for up to 8 aligned bytes, which a running kernel may be
// polling.
void CopyBytes(void* target, const void* source, size_t size);
// The same for memset.
void FillBytes(void* target, unsigned char value, size_t size);

}  // namespace reprise::sim
