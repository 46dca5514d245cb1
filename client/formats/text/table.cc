#include "client/formats/text/table.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace reprise::formats {
namespace {

constexpr std::string_view kEmptyCell = "a cell is empty; write nan or a number";

}  // namespace

Table::Table(InputFile& file, const Selector& selector, bool vector)
    : file_(file),
      selector_(selector),
      vector_(vector && selector.columns.empty()),
      top_(ReadTableTop(file, selector)),
      labels_(file, selector, top_),
      first_line_(top_.rows[0].number) {
  // Only where semicolons separate cells do points often separate thousands.
  point_.is_decimal = top_.separator != ';';
}

std::optional<size_t> Table::few_rows() const {
  if (!top_.end && top_.rows.size() < 4) {
    file_.FailAt(first_line_, "the rows are too long to tell a matrix from a list of entries");
  }
  return top_.end ? std::optional(top_.rows.size()) : std::nullopt;
}

bool Table::NextLine() {
  if (!top_.rows.empty()) {
    line_ = std::move(top_.rows.front());
    top_.rows.pop_front();
    return true;
  }
  if (!top_.end) return ReadTextLine(file_, line_);
  line_ = *top_.end;
  return false;
}

bool Table::Next() {
  const bool more = NextLine();
  const bool one_column = labels_.width() == labels_.margin() + 1 || labels_.width() == 1;
  if (one_column && line_.empty_cell > 0) file_.FailAt(line_.empty_cell, kEmptyCell);
  if (!more) {
    RefuseIfAmbiguous(comma_, "comma");
    RefuseIfAmbiguous(point_, "point");
    labels_.RefuseIfAmbiguous();
    return false;
  }
  if (one_column) CheckGap();
  if (labels_.chosen().size() == 1 && !one_column) CheckEmptyRow();
  row_.Split(file_, line_, top_.separator);
  row_.ExpandRepeats(file_, line_);
  CheckWidth();
  labels_.Watch(row_, line_);
  return true;
}

// In a single column, nothing tells an empty row from an empty cell.
void Table::CheckGap() const {
  if (line_.gap == 0) return;
  if (line_.number == first_line_ &&
      (top_.headings.empty() || IsTitle(file_, top_.headings.back()))) {
    return;
  }
  file_.FailAt(line_.gap,
               "this row of a single column is empty; write nan if a value is missing, or # if "
               "none is");
}

// pandas writes a row of missing values as separators alone.
void Table::CheckEmptyRow() const {
  if (line_.empty_row == 0 || top_.separator == ' ') return;
  if (line_.number == first_line_ && (top_.headings.empty() || !labels_.named())) return;
  file_.FailAt(line_.empty_row,
               "this row's cells are empty; write nan if a value is missing, or start it with # if "
               "none is");
}

void Table::CheckWidth() {
  const size_t width = labels_.width(), cells = row_.cells.size();
  const bool fits = cells <= width && row_.with_empty >= width;
  const bool may_wrap = vector_ && labels_.chosen().size() == width;
  if (may_wrap && selector_.all) {
    wrapped_ = wrapped_ || !fits || width > 1;
    if (!wrapped_ || row_.with_empty <= cells + 1) return;
    Fail(kEmptyCell);
  }
  // A Fortran record that wraps ends with its one short line.
  if (!short_row_ && !fits && may_wrap && top_.separator == ' ' && width > 2 && cells < width) {
    short_row_ = {line_.number, cells};
    wrapped_ = true;
    return;
  }
  if (short_row_ || !fits) {
    const auto [line, wide] = short_row_.value_or(std::pair(line_.number, cells));
    const bool commas = top_.separator == ',' || absl::StrContains(line_.text, ',');
    file_.FailAt(line,
                 absl::StrCat("this row is ", wide, " wide, but line ", first_line_, " is ", width,
                              commas ? "; is one missing, or is a comma part of a number?" : ""));
  }
  for (size_t k = 0; k < labels_.margin(); ++k) {
    if (row_[k].empty()) continue;
    file_.FailAt(first_line_, absl::StrCat(kEmptyCell, ", or give ", file_.name(),
                                           "#header if this line names the columns"));
  }
}

void Table::RefuseCell(std::string_view cell) const {
  static const LazyRE2 kGrouped = {R"([-+]?\d+([.,'’\pZ]\d+){2,}|[-+]?\d+['’\pZ]\d+)"};
  const std::string advice = line_.number == first_line_ ? labels_.advice() : "";
  if (cell.empty()) Fail(absl::StrCat(kEmptyCell, advice));
  const std::string problem = Quote(cell) + " is not a number";
  if (IsMissingMark(cell) && !absl::EqualsIgnoreCase(cell, "true") &&
      !absl::EqualsIgnoreCase(cell, "false")) {
    Fail(problem + "; write nan for a missing value" + advice);
  }
  if (RE2::FullMatch(cell, *kGrouped)) {
    Fail(problem + "; write decimal points and no thousands separators");
  }
  if (!advice.empty()) Fail(problem + advice);
  Fail(line_.number == first_line_ ? problem + ", and the data starts at this line" : problem);
}

void Table::Note(Mark& mark, std::string_view cell) {
  static const LazyRE2 kThousands = {R"([-+−]?[1-9]\d{0,2}[.,]\d{3})"};
  mark.is_decimal = mark.is_decimal || !RE2::FullMatch(cell, *kThousands);
  if (mark.line > 0) return;
  mark.line = line_.number;
  mark.cell = cell;
  if (point_.line == 0 || comma_.line == 0) return;
  Fail(absl::StrCat("numbers have both commas (", Quote(comma_.cell), ", line ", comma_.line,
                    ") and points (line ", point_.line,
                    "); write decimal points and no thousands separators"));
}

void Table::RefuseIfAmbiguous(const Mark& mark, std::string_view name) const {
  if (mark.line == 0 || mark.is_decimal) return;
  file_.FailAt(mark.line, absl::StrCat("the ", name, " in ", Quote(mark.cell),
                                       " may mark decimals or thousands; write decimal points, no "
                                       "thousands separators, and commas between cells"));
}

}  // namespace reprise::formats
