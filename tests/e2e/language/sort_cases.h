// Sorts as plain data: their descriptions, random inputs, and what std::stable_sort makes of them.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <reprise/reprise.hpp>
#include <string>
#include <vector>

namespace reprise::test {

struct SortCase {
  struct Column {
    Type type;
    std::optional<int> width{};  // of a second axis

    size_t row_bytes() const { return SizeOf(type) * width.value_or(1); }
  };
  struct Key {
    size_t column;
    Type type;
    bool descending = false;
    size_t offset = 0;
  };
  struct Range {
    int begin, end;
  };
  using Table = std::vector<std::vector<uint8_t>>;  // the bytes of each column

  std::vector<Column> columns;
  std::vector<Key> keys;
  std::optional<Range> range{};

  static std::string ColumnName(const std::string& name, size_t column) {
    return name + "_" + std::to_string(column);
  }

  // Its buffers, whose first extent is `rows`, and its node.
  std::string Describe(const std::string& name, const std::string& rows = "n") const {
    std::string buffers, sort;
    for (const Key& key : keys) {
      sort += "keys { buffer: '" + ColumnName(name, key.column) + "'";
      if (key.descending) sort += " order: DESCENDING";
      if (columns[key.column].width) {
        sort +=
            std::string(" type: ") + Name(key.type) + " byte_offset: " + std::to_string(key.offset);
      }
      sort += " } ";
    }
    for (size_t c = 0; c < columns.size(); ++c) {
      buffers += "buffers { name: '" + ColumnName(name, c) + "' type: " + Name(columns[c].type) +
                 " shape: '" + rows + "'";
      if (columns[c].width) buffers += " shape: '" + std::to_string(*columns[c].width) + "'";
      buffers += " }\n";
      if (std::ranges::count(keys, c, &Key::column) == 0)
        sort += "values: '" + ColumnName(name, c) + "' ";
    }
    if (range) {
      sort +=
          "begin_bit: " + std::to_string(range->begin) + " end_bit: " + std::to_string(range->end);
    }
    return buffers + "nodes { name: '" + name + "' sort { " + sort + " } }\n";
  }

  // Random bytes, but half of the keys are from a few extreme values, so that many tie.
  Table RandomTable(size_t rows, std::mt19937_64& random) const {
    Table table;
    for (const Column& column : columns) {
      std::ranges::generate(table.emplace_back(rows * column.row_bytes()), std::ref(random));
    }
    for (const Key& key : keys) {
      const uint64_t sign = uint64_t{1} << (8 * SizeOf(key.type) - 1);
      const uint64_t infinity = key.type == Type::kF32 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000;
      const std::array<uint64_t, 5> magnitudes = {0, 1, infinity, infinity + 1, sign - 1};
      for (size_t row = 0; row < rows; ++row) {
        if (random() % 2 == 0) continue;
        const uint64_t magnitude = magnitudes[random() % magnitudes.size()];
        const uint64_t bits = magnitude | (random() & sign);
        std::memcpy(&table[key.column][Offset(key, row)], &bits, SizeOf(key.type));
      }
    }
    return table;
  }

  Table Sorted(const Table& table, size_t rows) const {
    std::vector<size_t> order(rows);
    std::iota(order.begin(), order.end(), 0);
    if (range) {
      std::vector<std::string> digits(rows);
      for (size_t row = 0; row < rows; ++row) digits[row] = DigitsInRange(table, row);
      std::ranges::stable_sort(order, [&](size_t a, size_t b) { return digits[a] < digits[b]; });
    } else {
      std::ranges::stable_sort(order, [&](size_t a, size_t b) { return Before(table, a, b); });
    }
    Table sorted(table.size());
    for (size_t c = 0; c < table.size(); ++c) {
      const size_t bytes = columns[c].row_bytes();
      for (const size_t row : order) {
        sorted[c].insert(sorted[c].end(), table[c].data() + row * bytes,
                         table[c].data() + (row + 1) * bytes);
      }
    }
    return sorted;
  }

 private:
  static bool IsFloat(Type type) { return type == Type::kF32 || type == Type::kF64; }
  static bool IsSigned(Type type) { return type == Type::kI32 || type == Type::kI64; }

  size_t Offset(const Key& key, size_t row) const {
    return row * columns[key.column].row_bytes() + key.offset;
  }

  template <typename T>
  T Load(const Table& table, const Key& key, size_t row) const {
    T value = 0;
    std::memcpy(&value, &table[key.column][Offset(key, row)], SizeOf(key.type));
    return value;
  }

  // IEEE 754's total order, but the two zeros tie.
  template <typename T>
  std::strong_ordering CompareAs(const Table& table, const Key& key, size_t a, size_t b) const {
    const T x = Load<T>(table, key, a), y = Load<T>(table, key, b);
    return x == y ? std::strong_ordering::equal : std::strong_order(x, y);
  }

  bool Before(const Table& table, size_t a, size_t b) const {
    for (const Key& key : keys) {
      const auto order = key.type == Type::kF64   ? CompareAs<double>(table, key, a, b)
                         : key.type == Type::kF32 ? CompareAs<float>(table, key, a, b)
                         : key.type == Type::kI64 ? CompareAs<int64_t>(table, key, a, b)
                         : key.type == Type::kI32 ? CompareAs<int32_t>(table, key, a, b)
                                                  : CompareAs<uint64_t>(table, key, a, b);
      if (std::is_neq(order)) return std::is_lt(order) != key.descending;
    }
    return false;
  }

  // The binary digits of the joined keys that `range` selects, the most significant first.
  std::string DigitsInRange(const Table& table, size_t row) const {
    std::string digits;
    for (const Key& key : keys) {
      const int top = 8 * SizeOf(key.type) - 1;
      uint64_t bits = Load<uint64_t>(table, key, row);
      if (IsFloat(key.type) && bits == uint64_t{1} << top) bits = 0;
      const bool negative_float = IsFloat(key.type) && bits >> top != 0;
      for (int bit = top; bit >= 0; --bit) {
        const bool flipped =
            negative_float || (bit == top && (IsFloat(key.type) || IsSigned(key.type)));
        digits += ((bits >> bit & 1) != 0) != (flipped != key.descending) ? '1' : '0';
      }
    }
    return digits.substr(digits.size() - range->end, range->end - range->begin);
  }
};

}  // namespace reprise::test
