// Whether pandas could have spelled the numbers of a table.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "client/formats/text/text_row.h"

namespace reprise::formats {

// pandas writes 1.0 in a column of floats, never 1 beside 0.5, and leaves the cell of a NaN empty.
class PandasStyle {
 public:
  // Takes those `columns` of each row in turn.
  void Watch(const TextRow& row, const std::vector<size_t>& columns) {
    if (!possible_) return;
    kinds_.resize(columns.size());
    for (size_t k = 0; k < columns.size(); ++k) {
      const std::string_view cell = row[columns[k]];
      const bool integer = cell.find_first_not_of("-0123456789") == cell.npos;
      kinds_[k] |= integer ? kInteger : kDecimal;
      if (kinds_[k] == (kInteger | kDecimal) || cell.ends_with("nan")) possible_ = false;
    }
  }

  bool possible() const { return possible_; }
  bool starts_with_decimals() const { return !kinds_.empty() && kinds_[0] == kDecimal; }

 private:
  static constexpr uint8_t kInteger = 1, kDecimal = 2;

  std::vector<uint8_t> kinds_;  // Of the cells so far, for each column.
  bool possible_ = true;
};

}  // namespace reprise::formats
