#include "server/runtime/repack.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "server/compiler/tune/launch.h"

namespace reprise {
namespace {

using kernels::Diagonal;
using kernels::kRowsInGroup;

// One thread sums each row of a row group, so long rows need to be many.
constexpr int64_t kFewestRows = 2 * int64_t{kRowsInGroup};
constexpr int64_t kLongestOfFewRows = 16;
constexpr int64_t kManyRows = 16384;
constexpr int64_t kLongestRow = 256;
// Row groups load whole lines and vectors, so they win even with a few more bytes than rows.
constexpr double kSlack = 1.15;

template <typename T>
void AppendBytes(const std::vector<T>& values, std::vector<std::byte>& bytes) {
  const std::span added = std::as_bytes(std::span(values));
  bytes.insert(bytes.end(), added.begin(), added.end());
}

class Repacker {
 public:
  Repacker(std::span<const int32_t> offsets, std::span<const int32_t> columns)
      : offsets_(offsets), columns_(columns), rows_(offsets.size() - 1) {}

  Repacking Run(bool gpu) const {
    int64_t longest = 0;
    int64_t steps = 0;
    bool near = true;
    for (int64_t first = 0; first < rows_; first += kRowsInGroup) {
      steps += Widest(first);
      longest = std::max(longest, Widest(first));
    }
    if (gpu && longest > LongRowThreshold(rows_, columns_.size())) return Split();
    if (rows_ < kFewestRows || columns_.empty() ||
        longest > (gpu && rows_ < kManyRows ? kLongestOfFewRows : kLongestRow))
      return {};
    for (int64_t row = 0; row < rows_; ++row) {
      for (int32_t column : Row(row)) near &= std::abs(column - row) <= INT16_MAX;
    }
    // In bytes, for F64 values.
    const double as_rows = kSlack * (12.0 * columns_.size() + 4.0 * rows_);
    const double as_groups = gpu ? (near ? 10.0 : 12.0) * kRowsInGroup * steps : as_rows;
    constexpr double kDiagonalStep = 8.0 * kRowsInGroup + sizeof(Diagonal);
    if (auto diagonals = Diagonals(std::min(as_rows, as_groups) / kDiagonalStep))
      return *std::move(diagonals);
    if (as_groups >= as_rows) return {};
    return near ? RowGroups<int16_t>(Layout::kShortEll, steps)
                : RowGroups<int32_t>(Layout::kEll, steps);
  }

 private:
  std::span<const int32_t> Row(int64_t row) const {
    return columns_.subspan(offsets_[row], offsets_[row + 1] - offsets_[row]);
  }
  int64_t End(int64_t first) const { return std::min(first + kRowsInGroup, rows_); }
  int64_t Widest(int64_t first) const {
    size_t widest = 0;
    for (int64_t row = first; row < End(first); ++row) widest = std::max(widest, Row(row).size());
    return widest;
  }

  // Unless it takes more steps than that, or a row's columns do not rise.
  std::optional<Repacking> Diagonals(double most_steps) const {
    Repacking out{.layout = Layout::kDiagonals, .starts = {0}};
    std::vector<Diagonal> group;
    for (int64_t first = 0; first < rows_; first += kRowsInGroup) {
      group.clear();
      for (int64_t row = first; row < End(first); ++row) {
        size_t at = 0;
        for (int32_t column : Row(row)) {
          const int32_t distance = column - row;
          if (at > 0 && group[at - 1].distance >= distance) return std::nullopt;
          while (at < group.size() && group[at].distance < distance) ++at;
          if (at == group.size() || group[at].distance != distance)
            group.insert(group.begin() + at, {distance, 0});
          group[at++].present |= 1U << (row - first);
        }
        if (group.size() > kLongestRow) return std::nullopt;
      }
      if (out.starts.emplace_back(out.starts.back() + group.size()) > most_steps)
        return std::nullopt;
      AppendBytes(group, out.columns);
    }
    return out;
  }

  template <typename Distance>
  Repacking RowGroups(Layout layout, int64_t steps) const {
    Repacking out{.layout = layout, .starts = {0}};
    out.columns.reserve(steps * kRowsInGroup * sizeof(Distance));
    std::vector<Distance> group;
    for (int64_t first = 0; first < rows_; first += kRowsInGroup) {
      group.assign(Widest(first) * kRowsInGroup, kernels::kGap<Distance>);
      for (int64_t row = first; row < End(first); ++row) {
        for (size_t k = 0; k < Row(row).size(); ++k)
          group[k * kRowsInGroup + (row - first)] = Row(row)[k] - row;
      }
      out.starts.push_back(out.starts.back() + Widest(first));
      AppendBytes(group, out.columns);
    }
    return out;
  }

  Repacking Split() const {
    constexpr int32_t kEach = kernels::kPieceEntries;
    Repacking out{.layout = Layout::kSplitRows};
    for (int64_t row = 0; row < rows_; ++row) {
      if (Row(row).size() <= kEach) continue;
      if (Row(row).size() > kLongSplitRow) out.long_rows.push_back(row);
      for (int32_t begin = offsets_[row]; begin < offsets_[row + 1];
           begin = out.pieces.back().end) {
        const int32_t window = begin / kEach;
        out.pieces.push_back({begin, std::min((window + 1) * kEach, offsets_[row + 1]),
                              2 * window + (begin == offsets_[row])});
      }
    }
    return out;
  }

  const std::span<const int32_t> offsets_;
  const std::span<const int32_t> columns_;
  const int64_t rows_;
};

}  // namespace

Repacking Repack(std::span<const int32_t> offsets, std::span<const int32_t> columns, bool gpu) {
  return Repacker(offsets, columns).Run(gpu);
}

}  // namespace reprise
