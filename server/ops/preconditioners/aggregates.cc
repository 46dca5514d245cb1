#include "server/ops/preconditioners/aggregates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/ops/preconditioners/rows.h"

namespace reprise {
namespace {

// An entry is weak if, with the diagonal scaled to 1, it is this far below the largest of its row
// and of its column.
constexpr double kWeak = 0.1;

Charged<uint8_t> StrongEntries(Workshop& shop, const Csr<double>& a,
                               const Charged<double>& inverse_diagonal, bool filter) {
  Charged<float> largest(a.height(), &shop);
  const auto size = [&](int64_t row, int32_t k) -> float {
    const int32_t column = a.columns[k];
    return column == row ? 0
                         : std::abs(a.values[k] * inverse_diagonal[row] *
                                    (a.values[k] * inverse_diagonal[column]));
  };
  shop.ForEachPart(filter ? a.height() : 0, [&](int64_t begin, int64_t end, int) {
    for (int64_t row = begin; row < end; ++row) {
      for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
        largest[row] = std::max(largest[row], size(row, k));
    }
  });
  Charged<uint8_t> strong(a.columns.size(), &shop);
  shop.ForEachPart(a.height(), [&](int64_t begin, int64_t end, int) {
    for (int64_t row = begin; row < end; ++row) {
      for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
        strong[k] = size(row, k) > kWeak * kWeak * std::min(largest[row], largest[a.columns[k]]);
    }
  });
  return strong;
}

}  // namespace

int BlockOf(const Csr<double>& a) {
  constexpr int64_t kSamples = 256;
  for (const int block : {6, 3, 2}) {
    const int64_t nodes = a.height() / block;
    const auto reached = [&](int64_t row) {
      std::vector<int32_t> others;
      for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
        others.push_back(a.columns[k] / block);
      others.erase(std::ranges::unique(others).begin(), others.end());
      return others;
    };
    int64_t alike = 0;
    const int64_t samples = a.height() % block == 0 ? std::min(nodes, kSamples) : 0;
    for (int64_t sample = 0; sample < samples; ++sample) {
      const int64_t first = sample * nodes / samples * block;
      int row = 1;
      while (row < block && reached(first + row) == reached(first)) ++row;
      alike += row == block;
    }
    if (4 * alike > 3 * samples) return block;
  }
  return 1;
}

bool Aggregate(Workshop& shop, const Csr<double>& a, const Charged<double>& inverse_diagonal,
               int block, bool filter, Aggregates& aggregates) {
  Charged<uint8_t> strong = StrongEntries(shop, a, inverse_diagonal, filter);
  if (block == aggregates.block && strong == aggregates.strong) return true;
  aggregates.block = 0;
  const int64_t nodes = a.height() / block;
  // Until `visit` returns false, which it then does too.
  const auto all_neighbours = [&](int64_t node, const auto& visit) {
    for (int32_t k = a.offsets[node * block]; k < a.offsets[(node + 1) * block]; ++k) {
      const int32_t other = block == 1 ? a.columns[k] : a.columns[k] / block;
      if (strong[k] && other != node && !visit(other)) return false;
    }
    return true;
  };
  // First each node whose neighbours are all free takes them. Then the rest join a neighbour.
  Charged<int32_t> groups(nodes, kNone, &shop);
  int64_t count = 0;
  for (int64_t node = 0; node < nodes; ++node) {
    Workshop::Poll(node);
    if (groups[node] != kNone ||
        !all_neighbours(node, [&](int32_t other) { return groups[other] == kNone; }))
      continue;
    all_neighbours(node,
                   [&](int32_t other) { return (groups[node] = groups[other] = count) >= 0; });
    count += groups[node] != kNone;
  }
  aggregates.of_row.resize(a.height());
  shop.ForEachPart(nodes, [&](int64_t begin, int64_t end, int) {
    for (int64_t node = begin; node < end; ++node) {
      int32_t group = groups[node];
      if (group == kNone)
        all_neighbours(node, [&](int32_t other) { return (group = groups[other]) == kNone; });
      std::fill_n(aggregates.of_row.begin() + node * block, block, group);
    }
  });
  aggregates.count = count;
  aggregates.strong = std::move(strong);
  aggregates.block = block;
  return false;
}

}  // namespace reprise
