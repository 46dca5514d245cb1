#include "tests/sim/stats.h"

#include <fstream>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace reprise::sim {
namespace {

constexpr std::pair<std::string_view, int64_t Stats::*> kFields[] = {
    {"calls", &Stats::calls},
    {"failures", &Stats::failures},
    {"instantiations", &Stats::instantiations},
    {"updates", &Stats::updates},
    {"launches", &Stats::launches},
    {"allocating_calls", &Stats::allocating_calls},
    {"registered_copies", &Stats::registered_copies},
    {"waiting_calls", &Stats::waiting_calls},
    {"stalled_calls", &Stats::stalled_calls},
    {"waits", &Stats::waits},
    {"spinning_waits", &Stats::spinning_waits},
    {"unmaps", &Stats::unmaps},
    {"most_blocks", &Stats::most_blocks},
    {"most_threads", &Stats::most_threads},
    {"pool_bytes", &Stats::pool_bytes},
    {"allocations", &Stats::allocations},
    {"device_bytes", &Stats::device_bytes},
    {"pinned_bytes", &Stats::pinned_bytes},
    {"modules", &Stats::modules},
    {"graphs", &Stats::graphs},
    {"executables", &Stats::executables},
    {"streams", &Stats::streams},
};

}  // namespace

std::string FormatStats(const Stats& stats) {
  std::string text;
  for (const auto& [name, field] : kFields) {
    absl::StrAppendFormat(&text, "%-18s %19d\n", name, stats.*field);
  }
  return text;
}

absl::StatusOr<Stats> ReadStats(const std::string& path) {
  std::ifstream file(path);
  Stats stats;
  for (const auto& [name, field] : kFields) {
    std::string token;
    if (!(file >> token >> stats.*field) || token != name) {
      return absl::DataLossError(absl::StrCat(path, " has no count of ", name));
    }
  }
  return stats;
}

}  // namespace reprise::sim
