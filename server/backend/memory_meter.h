// Counts a device's memory, and refuses what cannot fit before the device is asked.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "server/backend/backend.h"

namespace reprise {

class MemoryMeter {
 public:
  explicit MemoryMeter(int64_t capacity) : capacity_(capacity) {}

  int64_t in_use() const { return in_use_; }

  // `allocate()` gives a StatusOr<uint64_t>, and `release(address)` takes it back.
  template <typename Allocate, typename Release>
  absl::StatusOr<Memory> Take(int64_t bytes, Allocate allocate, Release release) {
    if (bytes == 0) return std::make_shared<const Allocation>();
    const int64_t before = in_use_.fetch_add(bytes);
    const absl::StatusOr<uint64_t> address =
        before + bytes <= capacity_ ? allocate()
                                    : absl::ResourceExhaustedError(absl::StrCat(
                                          before, " of the device's ", capacity_, " are in use"));
    if (!address.ok()) {
      in_use_ -= bytes;
      return Within(absl::StrCat("cannot allocate ", bytes, " bytes"), address.status());
    }
    return Memory(new Allocation{*address, bytes}, [this, release](const Allocation* allocation) {
      release(allocation->address);
      in_use_ -= allocation->bytes;
      delete allocation;
    });
  }

 private:
  const int64_t capacity_;
  std::atomic<int64_t> in_use_ = 0;
};

}  // namespace reprise
