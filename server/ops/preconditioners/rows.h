// Builds and rearranges compressed rows on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "server/backend/set_up.h"
#include "server/base/status.h"

namespace reprise {

// Sums the terms of one row after another by column. Columns stay in the order in which they first
// came.
template <typename T>
class RowSum {
 public:
  RowSum(Workshop& shop, int64_t width)
      : columns_(64, &shop), values_(64, &shop), slots_(width, -1, &shop) {}

  void Add(int32_t column, T term) {
    int32_t& slot = slots_[column];
    if (slot >= 0) return void(values_[slot] += term);
    if (count_ == columns_.size()) {
      columns_.resize(2 * count_);
      values_.resize(2 * count_);
    }
    slot = count_++;
    columns_[slot] = column;
    values_[slot] = term;
  }

  // Calls take(column, sum) on each, and starts the next row.
  template <typename Take>
  void Drain(const Take& take, bool sorted = false) {
    if (sorted) std::sort(columns_.begin(), columns_.begin() + count_);
    for (size_t k = 0; k < count_; ++k)
      take(columns_[k], values_[std::exchange(slots_[columns_[k]], -1)]);
    count_ = 0;
  }

 private:
  Charged<int32_t> columns_;
  Charged<T> values_;
  Charged<int32_t> slots_;  // by column
  size_t count_ = 0;
};

// A RowSum for each thread that comes to need one.
template <typename T>
class RowSums {
 public:
  RowSums(Workshop& shop, int64_t width) : shop_(shop), width_(width), sums_(shop.threads()) {}
  RowSum<T>& operator[](int thread) {
    std::optional<RowSum<T>>& sum = sums_[thread].sum;
    return sum ? *sum : sum.emplace(shop_, width_);
  }

 private:
  struct alignas(128) Apart {
    std::optional<RowSum<T>> sum;
  };
  Workshop& shop_;
  const int64_t width_;
  std::vector<Apart> sums_;
};

// fill(row, sum, thread) adds the terms of a row.
template <typename T, typename Fill>
Csr<T> BuildRows(Workshop& shop, int64_t height, int64_t width, const Fill& fill,
                 bool sorted = false) {
  RowSums<T> sums(shop, width);
  std::vector<std::optional<Csr<T>>> parts(Workshop::PartsOf(height));
  std::vector<size_t> longest(shop.threads());
  Csr<T> built(shop, width);
  built.offsets.resize(height + 1);
  shop.ForEachPart(height, [&](int64_t begin, int64_t end, int thread) {
    Csr<T> part(shop);
    part.columns.reserve(longest[thread]);
    part.values.reserve(longest[thread]);
    RowSum<T>& sum = sums[thread];
    for (int64_t row = begin; row < end; ++row) {
      const size_t before = part.columns.size();
      fill(row, sum, thread);
      sum.Drain(
          [&](int32_t column, T value) {
            part.columns.push_back(column);
            part.values.push_back(value);
          },
          sorted);
      built.offsets[row + 1] = part.columns.size() - before;
      Workshop::Poll(row, built.offsets[row + 1]);
    }
    longest[thread] = part.columns.size() + part.columns.size() / 16;
    parts[begin / Workshop::kPartLength].emplace(std::move(part));
  });
  const int64_t count = std::reduce(built.offsets.begin(), built.offsets.end(), int64_t{0});
  if (count > INT32_MAX)
    throw WorkFailure{Invalid("a matrix that it makes has more entries than the limit of 2^31")};
  std::partial_sum(built.offsets.begin(), built.offsets.end(), built.offsets.begin());
  built.columns.reserve(count);
  built.values.reserve(count);
  for (std::optional<Csr<T>>& part : parts) {
    built.columns.insert(built.columns.end(), part->columns.begin(), part->columns.end());
    built.values.insert(built.values.end(), part->values.begin(), part->values.end());
    part.reset();
  }
  return built;
}

// Its rows have rising columns.
template <typename T>
Csr<T> Transposed(Workshop& shop, const Csr<T>& a) {
  Csr<T> turned(shop, a.height());
  turned.offsets.resize(a.width + 1);
  turned.columns.resize(a.columns.size());
  turned.values.resize(a.values.size());
  for (const int32_t column : a.columns) ++turned.offsets[column];
  std::partial_sum(turned.offsets.begin(), turned.offsets.end(), turned.offsets.begin());
  for (int64_t row = a.height(); row-- > 0;) {
    Workshop::Poll(row);
    for (int32_t k = a.offsets[row + 1]; k-- > a.offsets[row];) {
      const int32_t slot = --turned.offsets[a.columns[k]];
      turned.columns[slot] = row;
      turned.values[slot] = a.values[k];
    }
  }
  return turned;
}

// The matrix that is meant. Each row has rising columns, and an entry on the diagonal.
template <typename T>
Csr<T> InOrder(Workshop& shop, SetUpInput& input) {
  Csr<T> a(shop, input.matrix.width);
  a.offsets = std::move(input.matrix.offsets);
  a.columns = std::move(input.matrix.columns);
  Charged<double> values = std::move(input.matrix.values);
  if constexpr (std::is_same_v<T, double>) {
    a.values = std::move(values);
  } else {
    for (size_t k = 0; k < values.size(); k += 2) a.values.emplace_back(values[k], values[k + 1]);
  }
  if (input.transposed) a = Transposed(shop, a);
  bool in_order = true;
  for (int32_t row = 0; in_order && row < a.height(); ++row) {
    bool diagonal = false;
    for (int32_t k = a.offsets[row], last = -1; k < a.offsets[row + 1]; ++k) {
      diagonal |= a.columns[k] == row;
      in_order &= std::exchange(last, a.columns[k]) < a.columns[k];
    }
    in_order &= diagonal;
  }
  if (in_order) return a;
  const auto fill = [&](int32_t row, RowSum<T>& sum, int) {
    sum.Add(row, 0);
    for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
      sum.Add(a.columns[k], a.values[k]);
  };
  return BuildRows<T>(shop, a.height(), a.width, fill, /*sorted=*/true);
}

// Says whether all are finite. If not, it makes them 0.
inline bool KeepIfFinite(Charged<double>& values) {
  if (std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return true;
  std::ranges::fill(values, 0);
  return false;
}

template <typename T>
constexpr ElementType kElementTypeOf = {std::is_same_v<T, int32_t> ? Type::kI32
                                        : std::is_same_v<T, float> ? Type::kF32
                                                                   : Type::kF64,
                                        std::is_same_v<T, std::complex<double>>};

template <typename T>
void AddVector(SetUpResults& results, const std::string& name, const Charged<T>& vector) {
  results.AddArray(name, kElementTypeOf<T>, {std::ssize(vector)}, std::as_bytes(std::span(vector)));
}

template <typename Stored, typename T>
void AddMatrixOf(SetUpResults& results, const std::string& name, const Csr<T>& a) {
  if constexpr (std::is_same_v<Stored, T>) {
    results.AddMatrix(name, kElementTypeOf<T>, a.width, a.offsets, a.columns,
                      std::as_bytes(std::span(a.values)));
  } else {
    const Charged<Stored> values(a.values.begin(), a.values.end(), a.values.get_allocator());
    results.AddMatrix(name, kElementTypeOf<Stored>, a.width, a.offsets, a.columns,
                      std::as_bytes(std::span(values)));
  }
}

}  // namespace reprise
