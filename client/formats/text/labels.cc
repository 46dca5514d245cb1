#include "client/formats/text/labels.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "re2/re2.h"

namespace reprise::formats {
namespace {

// Whether the cells from `from` on are `first`, `first` + 1 and so on, and there are any.
bool CountsUp(const TextRow& row, size_t from, int64_t first) {
  for (size_t k = from; k < row.cells.size(); ++k) {
    if (row[k] != absl::StrCat(first + static_cast<int64_t>(k - from))) return false;
  }
  return from < row.cells.size();
}

// The second is what pandas calls such a column when it reads it back.
bool IsNoName(std::string_view name) { return name.empty() || name.starts_with("Unnamed: 0"); }

TextRow SplitRow(const InputFile& file, const TableTop& top, const TextLine& line) {
  TextRow row;
  row.Split(file, line, top.separator);
  return row;
}

}  // namespace

Labels::Labels(const InputFile& file, const Selector& selector, TableTop& top)
    : file_(file), selector_(selector) {
  TextRow first = SplitRow(file, top, top.rows[0]);
  if (!selector.all && top.rows.size() > 1 && IsNoName(first[0]) && CountsUp(first, 1, 0) &&
      !SplitRow(file, top, top.rows[1])[0].empty()) {
    top.headings.push_back(std::move(top.rows[0]));
    top.rows.pop_front();
    first = SplitRow(file, top, top.rows[0]);
  }
  first.ExpandRepeats(file, top.rows[0]);
  first_line_ = top.rows[0].number;
  FindLabels(top, first);
  if (skipped_ == width_) file.FailAt(first_line_, "the table holds only labels");
  chosen_ = selector.Columns(file, width_ - skipped_, names_);
  for (size_t& column : chosen_) column += skipped_;
  if (!selector.all) Suspect(top, first);
  Advise(top, first);
}

void Labels::FindLabels(const TableTop& top, const TextRow& first) {
  width_ = first.cells.size();
  const TextRow last = top.headings.empty() ? TextRow() : SplitRow(file_, top, top.headings.back());
  if (last.cells.size() <= first.with_empty) width_ = std::max(width_, last.cells.size());
  for (const TextLine& line : top.headings) {
    const TextRow heading = SplitRow(file_, top, line);
    if (heading.cells.size() == width_)
      names_.emplace_back(heading.cells.begin(), heading.cells.end());
  }
  short_header_ = names_.empty() && !last.cells.empty() && last.cells.size() + 1 == width_;

  const auto unnamed = [&](size_t k) {
    return k < width_ &&
           std::ranges::all_of(names_, [k](const auto& row) { return IsNoName(row[k]); });
  };
  while (unnamed(margin_) && first[margin_].empty()) ++margin_;
  skipped_ = margin_;
  if (!selector_.all && !names_.empty()) {
    while (unnamed(skipped_)) ++skipped_;
    margin_ = 0;
  }
  for (auto& row : names_) row.erase(row.begin(), row.begin() + skipped_);

  // As R's write.table has it.
  if (!selector_.all && short_header_ && last.all_quoted && first.first_quoted &&
      !first.all_quoted && !(IsNumber(first[0]) && absl::StrContains(first[0], ','))) {
    skipped_ = 1;
    names_.emplace_back(last.cells.begin(), last.cells.end());
  }
  // As numpy.savetxt has it.
  if (names_.empty() && !selector_.columns.empty()) {
    const TextLine comment{.text = top.rows[0].comment};
    TextRow heading;
    heading.Split(file_, comment, GuessSeparator(comment.text));
    if (heading.cells.size() == width_ - skipped_ &&
        std::ranges::none_of(heading.cells, IsNumber)) {
      names_.emplace_back(heading.cells.begin(), heading.cells.end());
    }
  }
}

void Labels::Suspect(const TableTop& top, const TextRow& first) {
  const std::string name = absl::AsciiStrToLower(std::filesystem::path(file_.name()).filename());
  const bool named_csv = absl::StrContains(name, ".csv") || absl::StrContains(name, ".tsv");
  // pandas writes nothing above its table, and seldom spaces between cells.
  const bool bare = top.headings.empty() && !top.rows[0].commented;
  const bool like_pandas = bare && (named_csv || top.separator != ' ');
  const auto second = ParsePlain<int32_t>(first[1]);
  doubts_.pandas_header = like_pandas && CountsUp(first, 0, 0);
  doubts_.numbered_header = names_.empty() && !selector_.columns.empty() && skipped_ == 0 &&
                            !StartsLikeNumber(first[0]) && second && CountsUp(first, 1, *second) &&
                            (width_ > 2 || second == 0);

  if (skipped_ > 0 || width_ == 1 || !selector_.columns.empty()) return;
  doubts_.pandas_index = like_pandas;
  doubts_.row_names = short_header_ || (names_.empty() && first.first_quoted && !first.all_quoted);
  doubts_.decimal_commas = top.separator == ',' && width_ == 2 && names_.empty();
  doubts_.one_name = short_header_;
}

void Labels::Advise(const TableTop& top, const TextRow& first) {
  const auto bad = std::ranges::find_if(chosen_, [&](size_t k) { return !IsNumber(first[k]); });
  if (bad == chosen_.end() || top.rows.size() == 1) return;
  const TextRow second = SplitRow(file_, top, top.rows[1]);
  const std::string_view cell = first[*bad];
  if (second.with_empty != first.with_empty) return;
  if (IsNumber(second[*bad])) {
    if (cell == "-" && std::ranges::none_of(first.cells, IsNumber)) {
      advice_ = "; if this line gives units, start it with #";
    }
    if (!names_.empty() || cell.empty() || IsMissingMark(cell) || StartsLikeNumber(cell)) return;
    advice_ = absl::StrCat("; if this line names the columns, give ", file_.name(), "#header");
    return;
  }
  static const LazyRE2 kCommaInDigits = {R"(\d,\d)"};
  if (top.separator == ',' && width_ == 2 && names_.empty() &&
      RE2::PartialMatch(top.rows[0].text, *kCommaInDigits)) {
    advice_ = "; if the comma is decimal, write a point, and nothing beside the number";
    if (short_header_) return;
  }
  const auto numeric = [&](size_t k) {
    return k < width_ && (IsNumber(first[k]) || IsNumber(second[k]));
  };
  std::vector<std::string> ranges;
  for (size_t k = skipped_; k < width_; ++k) {
    if (!numeric(k)) continue;
    const size_t from = k;
    while (numeric(k + 1)) ++k;
    ranges.push_back(
        absl::StrCat(from - skipped_, k > from ? absl::StrCat("-", k - skipped_) : ""));
  }
  if (ranges.empty() || ranges.size() > 20) return;
  absl::StrAppend(&advice_, "; if its column is not data, choose the others with ", file_.name(),
                  "#", absl::StrJoin(ranges, ","));
}

void Labels::Watch(const TextRow& row, const TextLine& line) {
  doubts_.Watch(row, line, chosen_);
  if (chosen_.size() < width_) last_label_ = row[margin_];
  last_line_ = line.number;
}

void Labels::RefuseIfAmbiguous() {
  doubts_.Refuse(file_, selector_, first_line_);
  static const LazyRE2 kTotal = {"(?i)(grand )?totals?:?|sum:?"};
  if (last_line_ > first_line_ && RE2::FullMatch(last_label_, *kTotal)) {
    file_.FailAt(last_line_,
                 "this row may add up the others; start it with # if it does, or change its label");
  }
}

}  // namespace reprise::formats
