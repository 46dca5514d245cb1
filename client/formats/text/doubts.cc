#include "client/formats/text/doubts.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"

namespace reprise::formats {

void Doubts::Watch(const TextRow& row, const TextLine& line, const std::vector<size_t>& chosen) {
  static const LazyRE2 kDecimalComma = {R"(\s*[-+−]?\d+(\.\d{3})*,\d+([eEdD][-+]?\d+)?\s*)"};
  decimal_commas = decimal_commas && RE2::FullMatch(line.text, *kDecimalComma);
  if (pandas_header && rows > 0) later_rows.Watch(row, chosen);
  if (pandas_index) {
    all_rows.Watch(row, chosen);
    pandas_index = row[0] == absl::StrCat(rows) && all_rows.possible();
  }
  if (row_names) {
    const std::optional<uint64_t> name = ParsePlain<uint64_t>(row[0]);
    row_names = name && (names.empty() || *name != names.back());
    if (row_names) names.push_back(*name);
  }
  // A lone 0 above integers is far more often a value.
  const bool lone = row.cells.size() == 1 && rows > 0 && !later_rows.starts_with_decimals();
  pandas_header = pandas_header && later_rows.possible() && !lone;
  ++rows;
}

void Doubts::Refuse(const InputFile& file, const Selector& selector, int64_t line) {
  const std::string& name = file.name();
  if (rows > 1 && (pandas_header || numbered_header)) {
    const std::string columns =
        selector.columns.empty() ? "" : "," + absl::StrJoin(selector.columns, ",");
    file.FailAt(line, absl::StrCat(comma_advice(),
                                   "this row may be a header that numbers the columns, as pandas "
                                   "writes; give ",
                                   name, "#header", columns, " if it is, or ", name, "#all",
                                   columns, " if it is data"));
  }
  std::ranges::sort(names);
  if ((rows > 1 && pandas_index) ||
      (row_names && std::ranges::adjacent_find(names) == names.end())) {
    file.FailAt(line,
                absl::StrCat(comma_advice(),
                             "the first column may number the rows, as pandas and R write; give ",
                             name, "#1- if it does, or ", name, "#all if it is data"));
  }
  if (rows == 1 && decimal_commas && one_name) {
    file.FailAt(line, absl::StrCat(comma_advice(), "give ", name, "#all"));
  }
}

}  // namespace reprise::formats
