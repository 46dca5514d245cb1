// Which columns of a table hold data, and whether its numbers could be labels.
#pragma once

#include <string>
#include <vector>

#include "client/formats/input_file.h"
#include "client/formats/text/doubts.h"
#include "client/formats/text/selector.h"
#include "client/formats/text/table_top.h"

namespace reprise::formats {

class Labels {
 public:
  // Moves the header that pandas writes for numbered columns out of the rows of `top`.
  Labels(const InputFile& file, const Selector& selector, TableTop& top);

  size_t width() const { return width_; }    // In cells, with all below.
  size_t margin() const { return margin_; }  // Cells at the left that must be empty.
  const std::vector<size_t>& chosen() const { return chosen_; }  // The cells to read.
  bool named() const { return !names_.empty(); }

  // What to do about a cell of the first row that is no number; may be empty.
  const std::string& advice() const { return advice_; }

  // After the last row: what must come before any advice to choose a column; may be empty.
  std::string_view comma_advice() const { return doubts_.comma_advice(); }

  // Takes each row of data in turn.
  void Watch(const TextRow& row, const TextLine& line);

  // After the last: refuses the file if its first row or column could as well be labels,
  // or its last row a total.
  void RefuseIfAmbiguous();

 private:
  void FindLabels(const TableTop& top, const TextRow& first);
  void Suspect(const TableTop& top, const TextRow& first);
  void Advise(const TableTop& top, const TextRow& first);

  const InputFile& file_;
  const Selector& selector_;
  size_t width_ = 0;
  size_t margin_ = 0;
  size_t skipped_ = 0;  // The margin, or the columns of labels.
  std::vector<std::vector<std::string>> names_;
  bool short_header_ = false;  // The last heading has one cell less than the rows.
  std::vector<size_t> chosen_;
  std::string advice_;

  int64_t first_line_ = 0;
  int64_t last_line_ = 0;
  std::string last_label_;
  Doubts doubts_;
};

}  // namespace reprise::formats
