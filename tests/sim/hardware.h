// The simulated device.
#pragma once

#include <cstddef>

namespace reprise::sim {

inline constexpr int kWarpSize = 32;
// A user's kernel is written for a real GPU, so it may exceed what the device reports.
inline constexpr int kMaxThreadsPerUserBlock = 1024;
inline constexpr size_t kSharedBytesPerBlock = 48 << 10;
// What cuFuncSetAttribute may raise a kernel's dynamic shared memory to.
inline constexpr size_t kMaxDynamicSharedBytes = 96 << 10;
inline constexpr size_t kMemoryBytes = size_t{6} << 30;

// What fresh memory holds: NaN as a float, -1 as an integer.
inline constexpr unsigned char kPoison = 0xff;

// Small by default, so that small inputs already span several blocks.
struct Hardware {
  int multiprocessors = 2;
  int threads_per_block = 64;
  bool exclusive = false;
  bool mps = false;

  int threads_per_multiprocessor() const { return 2 * threads_per_block; }
  // How many blocks of that many threads (at least 1) one multiprocessor holds at once.
  int BlocksPerMultiprocessor(int threads) const {
    if (threads > threads_per_multiprocessor()) return 1;
    return threads_per_multiprocessor() / kWarpSize / ((threads + kWarpSize - 1) / kWarpSize);
  }
  int ResidentBlocks(int threads) const {
    return multiprocessors * BlocksPerMultiprocessor(threads);
  }
};

// Set while no device exists.
inline Hardware hardware;

}  // namespace reprise::sim
