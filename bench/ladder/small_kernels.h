// A while graph of small kernels, built by hand: the baseline for a loop of `kernel` nodes.
#pragma once

#include <cstdint>
#include <vector>

namespace reprise {

// The text of small_kernel.cuh.
extern const char kSmallKernelSource[];

namespace bench {

// In each pass, `small_step` runs with the steps 0 to kernels - 1, one after the other.
struct SmallKernelLoop {
  static constexpr int kBlocks = 4;
  static constexpr int kThreads = 256;
  static constexpr int kItems = kBlocks * kThreads;

  int kernels = 0;
  int passes = 0;
};

// Gives the median microseconds of the whole loop, from its launch until the host knows that it has
// ended, and the `x` that it makes from zeros. Failures throw std::runtime_error.
double MeasureWhileGraph(const SmallKernelLoop& loop, std::vector<uint32_t>& x);

}  // namespace bench
}  // namespace reprise
