// Builds compressed sparse rows from entries that come in any order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/formats/array.h"
#include "client/formats/input_file.h"
#include "client/formats/number.h"

namespace reprise::formats {

inline constexpr int64_t kMaxCoordinateExtent = std::numeric_limits<uint32_t>::max();

// How the entries of one triangle give those of the other.
enum class Symmetry { kGeneral, kSymmetric, kSkew, kHermitian };

// Memory follows the entries that were added, and peaks at about twice that of the result.
template <typename T>
class Coordinates {
 public:
  static constexpr int64_t kEntryBytes = sizeof(int64_t) + sizeof(T);

  // `source` is refused if the matrix passes its limit, or a sum does not fit in T.
  explicit Coordinates(const InputFile& source) : source_(source) {}

  // Indices count from 0, and lie within the shape that ToCsr is given.
  void Add(int64_t row, int64_t column, T value) {
    source_.CheckSize(++added_, kEntryBytes);
    entries_.push_back({static_cast<uint32_t>(row), static_cast<uint32_t>(column), value});
  }

  // Says that the indices so far counted from 1.
  void CountFromOne() {
    for (Entry& entry : entries_) {
      --entry.row;
      --entry.column;
    }
  }

  // Sorts each row and sums repeated entries in the order they came; zeros stay. With a symmetry,
  // each entry off the diagonal stands on both sides of it; T must hold a skew entry's negative.
  Array ToCsr(int64_t rows, int64_t columns, Symmetry symmetry = Symmetry::kGeneral) && {
    Scatter(rows, symmetry);
    std::deque<Entry>().swap(entries_);
    return Merge(rows, columns);
  }

  // The same, keeping the entries.
  Array ToCsr(int64_t rows, int64_t columns) & {
    Scatter(rows, Symmetry::kGeneral);
    return Merge(rows, columns);
  }

 private:
  struct Entry {
    uint32_t row;
    uint32_t column;
    T value;
  };

  // Leaves row_offsets[row] at the end of that row.
  void Scatter(int64_t rows, Symmetry symmetry) {
    const auto mirrored = [&](const Entry& entry) {
      return symmetry != Symmetry::kGeneral && entry.row != entry.column;
    };
    source_.CheckSize(rows, sizeof(int64_t));
    std::vector<int64_t>& offsets = pattern_.row_offsets;
    offsets.assign(rows + 1, 0);
    for (const Entry& entry : entries_) {
      ++offsets[entry.row];
      if (mirrored(entry)) ++offsets[entry.column];
    }
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), int64_t{0});
    source_.CheckSize(offsets[rows], kEntryBytes);
    pattern_.columns.resize(offsets[rows]);
    values_.resize(offsets[rows]);
    for (const Entry& entry : entries_) {
      Put(offsets[entry.row]++, entry.column, entry.value);
      if (!mirrored(entry)) continue;
      Put(offsets[entry.column]++, entry.row,
          symmetry == Symmetry::kSkew        ? static_cast<T>(-entry.value)
          : symmetry == Symmetry::kHermitian ? Conjugate(entry.value)
                                             : entry.value);
    }
  }

  Array Merge(int64_t rows, int64_t columns) {
    std::vector<int64_t>& offsets = pattern_.row_offsets;
    merged_ = 0;
    int64_t begin = 0;
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t end = std::exchange(offsets[row], merged_);
      SortRow(begin, end);
      MergeRow(row, begin, end);
      begin = end;
    }
    offsets[rows] = merged_;
    pattern_.columns.resize(merged_);
    values_.resize(merged_);
    return {{rows, columns}, std::exchange(values_, {}), std::exchange(pattern_, {})};
  }

  void Put(int64_t at, int64_t column, T value) {
    pattern_.columns[at] = column;
    values_[at] = value;
  }

  void SortRow(int64_t begin, int64_t end) {
    const std::vector<int64_t>& columns = pattern_.columns;
    if (std::is_sorted(columns.begin() + begin, columns.begin() + end)) return;
    std::vector<std::pair<int64_t, T>> row(end - begin);
    for (int64_t k = begin; k < end; ++k) row[k - begin] = {columns[k], values_[k]};
    std::ranges::stable_sort(row, {}, &std::pair<int64_t, T>::first);
    for (int64_t k = begin; k < end; ++k) Put(k, row[k - begin].first, row[k - begin].second);
  }

  // Moves a sorted row down to `merged_`, one entry for each column.
  void MergeRow(int64_t row, int64_t begin, int64_t end) {
    for (int64_t k = begin; k < end;) {
      const int64_t column = pattern_.columns[k];
      std::optional<T> sum = values_[k];
      for (++k; k < end && pattern_.columns[k] == column; ++k) {
        sum = Convert<T>(Wide<T>(*sum) + Wide<T>(values_[k]));
        if (!sum) {
          source_.FailAt(0, absl::StrCat("the sum of the entries at (", row + 1, ", ", column + 1,
                                         ") does not fit in ", TypeName<T>()));
        }
      }
      Put(merged_++, column, *sum);
    }
  }

  const InputFile& source_;
  int64_t added_ = 0;
  std::deque<Entry> entries_;  // grows without copying
  Pattern pattern_;
  std::vector<T> values_;
  int64_t merged_ = 0;
};

}  // namespace reprise::formats
