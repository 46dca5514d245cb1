// What the benchmark of sort, scan and segmented_reduce compares the daemon with.
#pragma once

#include <cstdint>
#include <vector>

#include "bench/timing.h"

namespace reprise::bench {

struct Record {
  float major;
  int64_t minor;

  bool operator==(const Record&) const = default;
};

// The median microseconds of `work`, after a run to warm up. `prepare` precedes each, untimed.
// `work` returns its own time.
template <typename Prepare, typename Work>
double MedianOfRuns(const Prepare& prepare, const Work& work) {
  std::vector<double> times;
  for (int run = 0; run <= kSolves; ++run) {
    prepare();
    const double time = work();
    if (run > 0) times.push_back(time);
  }
  return Median(times);
}

// An answer, and the microseconds that it took.
template <typename T>
struct Timed {
  std::vector<T> values;
  double microseconds = 0;
};

// CUB called directly on device 0, captured in a graph and timed from its launch until the host has
// seen it end. Failures throw.
Timed<float> CubSort(const std::vector<float>& keys);
Timed<Record> CubSort(const std::vector<Record>& records);  // with a compiled decomposer
Timed<double> CubScan(const std::vector<double>& input);
Timed<double> CubSegmentedSum(const std::vector<double>& input,
                              const std::vector<int32_t>& offsets);

// The standard library on one thread.
Timed<float> StdSort(const std::vector<float>& keys);
Timed<Record> StdSort(const std::vector<Record>& records);
Timed<double> StdScan(const std::vector<double>& input);
Timed<double> StdSegmentedSum(const std::vector<double>& input,
                              const std::vector<int32_t>& offsets);

}  // namespace reprise::bench
