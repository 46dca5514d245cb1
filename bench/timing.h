// Clocks, medians, and what a timed solver reports.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

namespace reprise::bench {

// Each solver's figure is the median of this many solves.
inline constexpr int kSolves = 5;

struct Measurement {
  std::string name;
  double microseconds_per_iteration = 0;
  int iterations = 0;
  // Computed on the host from the answer.
  double relative_residual = 0;
  // Such as the launch shape that won.
  std::string note;
};

// The wall time of a call.
template <typename Work>
double Microseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

// `values` must not be empty.
inline double Median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace reprise::bench
