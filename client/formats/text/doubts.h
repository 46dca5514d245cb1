// The other ways in which a table's numbers could be meant: as labels, or as halves of decimals.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "client/formats/input_file.h"
#include "client/formats/text/pandas_style.h"
#include "client/formats/text/selector.h"
#include "client/formats/text/text_row.h"

namespace reprise::formats {

// The top of a table raises each doubt, and its rows may dispel it.
struct Doubts {
  // Takes each row of data in turn, of which the `chosen` cells are read.
  void Watch(const TextRow& row, const TextLine& line, const std::vector<size_t>& chosen);

  // After the last: refuses the file at `line` if a doubt is left.
  void Refuse(const InputFile& file, const Selector& selector, int64_t line);

  // What must come before any advice to leave out a row or a column; may be empty.
  std::string_view comma_advice() const {
    return decimal_commas ? "if its commas are decimal, write points; else " : "";
  }

  bool numbered_header = false;  // The first row is a word, then numbers that count up.
  bool pandas_header = false;    // It is 0, 1, 2 and so on.
  bool pandas_index = false;     // The first column is.
  bool row_names = false;        // It has distinct whole numbers, in a table like R's.
  bool decimal_commas = false;   // Each row is one number with a decimal comma.
  bool one_name = false;         // Such rows have a header of one cell.

  int64_t rows = 0;
  PandasStyle all_rows, later_rows;
  std::vector<uint64_t> names;
};

}  // namespace reprise::formats
