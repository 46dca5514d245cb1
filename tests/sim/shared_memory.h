// One block's __shared__ variables.
#pragma once

#include <sanitizer/asan_interface.h>

#include <cstddef>

#include "tests/sim/hardware.h"

namespace reprise::sim {

// Calls nothing that ThreadSanitizer intercepts, since the threads of a block use it unordered.
class SharedMemory {
 public:
  SharedMemory() { ASAN_POISON_MEMORY_REGION(bytes_, sizeof bytes_); }
  ~SharedMemory() { ASAN_UNPOISON_MEMORY_REGION(bytes_, sizeof bytes_); }

  // Forgets all variables.
  void Clear() {
    ASAN_POISON_MEMORY_REGION(bytes_, end_);
    count_ = declared_ = end_ = 0;
    dynamic_ = nullptr;
  }

  // The variable that `site` stands for, poisoned on first use; null if the block has no room.
  void* Find(const void* site, size_t size) {
    for (size_t i = 0; i < count_; ++i) {
      if (variables_[i].site == site) return variables_[i].address;
    }
    if (count_ == kMaxVariables || declared_ + size > kSharedBytesPerBlock) return nullptr;
    void* address = Take(size);
    variables_[count_++] = {site, address};
    declared_ += size;
    return address;
  }

  // The `extern __shared__` array, of at most kMaxDynamicSharedBytes.
  void* Dynamic(size_t size) {
    if (dynamic_ == nullptr) dynamic_ = Take(size);
    return dynamic_;
  }

 private:
  void* Take(size_t size) {
    unsigned char* address = bytes_ + end_;
    ASAN_UNPOISON_MEMORY_REGION(address, size);
    for (size_t i = 0; i < size; ++i) static_cast<volatile unsigned char*>(address)[i] = kPoison;
    end_ += (size / kGap + 2) * kGap;
    return address;
  }

  static constexpr size_t kMaxVariables = 256;
  // At least this much lies between two variables, for AddressSanitizer to watch.
  static constexpr size_t kGap = 16;

  struct Variable {
    const void* site;
    void* address;
  };

  size_t count_ = 0;
  size_t declared_ = 0;
  size_t end_ = 0;
  void* dynamic_ = nullptr;
  Variable variables_[kMaxVariables];
  alignas(kGap) unsigned char bytes_[kSharedBytesPerBlock + kMaxDynamicSharedBytes +
                                     2 * kGap * (kMaxVariables + 1)];
};

}  // namespace reprise::sim
