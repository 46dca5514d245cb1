// Chooses a kernel's launch shape from the sizes and the device's limits.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/ir/sizes.h"
#include "server/compiler/tune/workload.h"

namespace reprise {

struct DeviceLimits {
  int processors = 1;  // a GPU's multiprocessors, or a CPU's threads
  int threads_per_processor = 1;
  int threads_per_block = 1;  // 1 on a CPU, where a block is a range of the elements

  // Under the Multi-Process Service, the body of a conditional node takes no cooperative kernel.
  bool mps = false;
  // Whether a GPU has a library for dense products, for FFTs, and for factorisations.
  bool blas = false;
  bool fft = false;
  bool solver = false;

  bool gpu() const { return threads_per_block > 1; }
};

struct Launch {
  int blocks = 1;
  int threads = 1;
  // For each fused loop, how many threads share an element: a power of two up to 32, or the block.
  std::vector<int> lanes;
  bool cooperative = false;  // its blocks wait for each other
  int64_t shared_bytes = 0;  // dynamic
};

inline constexpr int kWarp = 32;
// Generated kernels are compiled for blocks of up to this many threads.
inline constexpr int kMaxBlockThreads = 512;

// `resident(threads)` is how many such blocks of this kernel fit on one processor at once.
Launch PlanLaunch(const Plan& plan, const Stage& stage, const Sizes& sizes,
                  const DeviceLimits& limits, const std::function<int(int)>& resident);

// How many threads, in blocks of `block`, share an element of the fused loop on a GPU.
int ChooseLanes(const Plan& plan, const FusedLoop& fused, const Workload& work, const Sizes& sizes,
                const DeviceLimits& limits, int block);

// How many threads share a segment of up to `length` items of `bytes` each: 1, up to a warp, or
// `block`.
int LanesForSegments(double length, int bytes, int block);

// Rows with more entries than this are each summed by a whole block.
int64_t LongRowThreshold(int64_t rows, int64_t nonzeros);

}  // namespace reprise
