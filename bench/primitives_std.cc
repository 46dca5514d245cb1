#include <algorithm>
#include <numeric>
#include <utility>

#include "bench/primitives.h"

namespace reprise::bench {
namespace {

// Times `work`, which starts from a copy of `start` and leaves its answer there.
template <typename T, typename Work>
Timed<T> Time(const std::vector<T>& start, const Work& work) {
  Timed<T> timed;
  timed.microseconds = MedianOfRuns([&] { timed.values = start; },
                                    [&] { return Microseconds([&] { work(timed.values); }); });
  return timed;
}

}  // namespace

Timed<float> StdSort(const std::vector<float>& keys) {
  return Time(keys, [](std::vector<float>& values) { std::ranges::stable_sort(values); });
}

Timed<Record> StdSort(const std::vector<Record>& records) {
  return Time(records, [](std::vector<Record>& values) {
    std::ranges::stable_sort(values, {},
                             [](const Record& r) { return std::pair(r.major, r.minor); });
  });
}

Timed<double> StdScan(const std::vector<double>& input) {
  return Time(input, [&](std::vector<double>& sums) {
    std::inclusive_scan(input.begin(), input.end(), sums.begin());
  });
}

Timed<double> StdSegmentedSum(const std::vector<double>& input,
                              const std::vector<int32_t>& offsets) {
  return Time(std::vector<double>(offsets.size() - 1), [&](std::vector<double>& sums) {
    for (size_t s = 0; s < sums.size(); ++s) {
      sums[s] = std::reduce(input.begin() + offsets[s], input.begin() + offsets[s + 1]);
    }
  });
}

}  // namespace reprise::bench
