#include "client/formats/text/table_top.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace reprise::formats {
namespace {

constexpr size_t kMaxTopLines = 1000, kMaxTopBytes = 16 << 20, kRowsAhead = 5;

std::string_view FirstFilled(const TextRow& row) {
  const auto cell = std::ranges::find_if_not(row.cells, &std::string_view::empty);
  return cell == row.cells.end() ? "" : *cell;
}

bool HasData(const TextRow& row) {
  return std::ranges::any_of(row.cells, [](std::string_view cell) {
    return StartsLikeNumber(cell) || IsMissingMark(cell);
  });
}

bool HasLetters(const TextLine& line) {
  return std::ranges::any_of(
      line.text, [](char c) { return absl::ascii_isalpha(c) || !absl::ascii_isascii(c); });
}

// Writers that leave other numbers plain quote these too.
bool IsQuotedValue(std::string_view cell) {
  return cell.empty() || IsMissingMark(cell) || absl::EqualsIgnoreCase(cell, "nan") ||
         (IsNumber(cell) && absl::StrContains(cell, ','));
}

class TopReader {
 public:
  explicit TopReader(InputFile& file) : file_(file) {}

  TableTop Read(const Selector& selector) && {
    const size_t typical = FindTypicalRow();
    ChooseSeparator(typical);
    size_t start = FindStart(typical);
    if (!headed_ && (selector.header || (!selector.all && IsQuotedHeader(start)))) ++start;
    if (!Has(start)) file_.FailAt(0, "the file holds no numbers below its header");
    size_t ahead = 1;
    while (Has(start + ahead) && ahead < kRowsAhead && bytes_ < kMaxTopBytes) ++ahead;
    for (; start > 0; --start) {
      top_.headings.push_back(std::move(top_.rows.front()));
      top_.rows.pop_front();
    }
    return std::move(top_);
  }

 private:
  // Reads on until there is a line `k`.
  bool Has(size_t k) {
    while (top_.rows.size() <= k && !top_.end) {
      TextLine line;
      if (ReadTextLine(file_, line)) {
        bytes_ += line.text.size() + line.comment.size();
        top_.rows.push_back(std::move(line));
      } else {
        top_.end = std::move(line);
      }
    }
    return k < top_.rows.size();
  }

  TextRow Row(size_t k, char separator) const {
    TextRow row;
    row.Split(file_, top_.rows[k], separator);
    return row;
  }

  // The first line that begins with a number. If all begin with labels, one of the commonest form.
  size_t FindTypicalRow() {
    std::map<std::pair<char, size_t>, int> forms;
    std::optional<size_t> typical;
    int most = 0;
    for (size_t k = 0; k <= kMaxTopLines && bytes_ < kMaxTopBytes && Has(k); ++k) {
      const char separator = GuessSeparator(top_.rows[k].text);
      const TextRow row = Row(k, separator);
      if (IsNumber(FirstFilled(row))) return k;
      if (HasData(row) && ++forms[{separator, row.with_empty}] >= most) {
        most = forms[{separator, row.with_empty}];
        typical = k;
      }
    }
    if (!typical) {
      file_.FailAt(0, top_.end ? "the file holds no numbers" : "its first lines hold no numbers");
    }
    return *typical;
  }

  // A row whose only tab stands at its edge does not show the separator, but the next one does.
  void ChooseSeparator(size_t typical) {
    top_.separator = GuessSeparator(top_.rows[typical].text);
    if (Row(typical, top_.separator).cells.size() == 1 &&
        absl::StrContains(top_.rows[typical].text, '\t') && Has(typical + 1) &&
        GuessSeparator(top_.rows[typical + 1].text) == '\t') {
      top_.separator = '\t';
    }
  }

  size_t FindStart(size_t typical) {
    const TextRow model = Row(typical, top_.separator);
    const bool labelled = !IsNumber(FirstFilled(model));
    for (size_t k = 0; k < typical; ++k) {
      const TextRow row = Row(k, top_.separator);
      const bool full = row.cells.size() == model.cells.size();
      // Above rows with labels, a line of another width may be a damaged one of them.
      const bool damaged =
          labelled && !full &&
          (HasData(row) ? headed_ || (top_.separator != ' ' && row.cells.size() > 1)
                        : headed_ && row.with_empty == model.with_empty);
      const bool tops_a_column =
          model.cells.size() == 1 && top_.rows[k].number + 1 == top_.rows[typical].number;
      if (StartsLikeNumber(FirstFilled(row)) || (full && HasData(row)) || damaged ||
          (tops_a_column && std::ranges::any_of(row.cells, IsNumber))) {
        return k;
      }
      if (model.cells.size() == 1 && k > 0) RefuseIfUnderName(k);
      headed_ = headed_ || full;
    }
    return typical;
  }

  // Right under the name of a single column, words may stand in the place of its first value.
  void RefuseIfUnderName(size_t k) const {
    const TextLine &above = top_.rows[k - 1], &line = top_.rows[k];
    if (above.number + 1 != line.number || !HasLetters(above) || !HasLetters(line) ||
        IsTitle(file_, above)) {
      return;
    }
    file_.FailAt(line.number, Quote(line.text) +
                                  " is not a number; write nan for a missing value, or start this "
                                  "line with # if it is a header");
  }

  // As R writes names such as years.
  bool IsQuotedHeader(size_t k) {
    if (!absl::StrContains(top_.rows[k].text, '"') || !Has(k + 1)) return false;
    const TextRow row = Row(k, top_.separator), below = Row(k + 1, top_.separator);
    const auto names = std::span(row.cells).subspan(row.cells.size() > 1 && row[0].empty() ? 1 : 0);
    return row.all_quoted && row.with_empty == row.cells.size() &&
           std::ranges::none_of(names, IsQuotedValue) && !below.all_quoted && HasData(below);
  }

  InputFile& file_;
  TableTop top_;  // Until the end, `rows` has the headings too.
  size_t bytes_ = 0;
  bool headed_ = false;  // A line of words, as wide as the table, stands above the start.
};

}  // namespace

TableTop ReadTableTop(InputFile& file, const Selector& selector) {
  return TopReader(file).Read(selector);
}

}  // namespace reprise::formats
