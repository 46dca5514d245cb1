#include "client/formats/text/text_row.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

namespace reprise::formats {
namespace {

// In any language: #DIV/0!, #NAME?, #WERT!, #¡VALOR!, #N/A, #N/D, #NV.
bool StartsWithErrorValue(std::string_view text) {
  static const LazyRE2 kErrorValue = {
      R"(^#([¡¿]?\p{Lu}[\p{Lu}/0._]+[!?]|\p{Lu}/\p{Lu}|NV)([,;\s]|$))"};
  return RE2::PartialMatch(text, *kErrorValue);
}

// The first position from `start` and outside quotes that holds `wanted`, else the end.
size_t FindUnquoted(std::string_view line, size_t start, char wanted) {
  bool quoted = false;
  for (; start < line.size(); ++start) {
    const char c = line[start];
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == wanted || (wanted == ' ' && c == '\t'))) break;
  }
  return start;
}

// Where the comment starts, else the end. A spreadsheet's error value is no comment.
size_t FindComment(std::string_view line) {
  const std::string_view text = absl::StripLeadingAsciiWhitespace(line);
  if (text.starts_with('%') || text.starts_with("//")) return 0;
  if (!absl::StrContains(line, '#')) return line.size();
  const size_t hash = FindUnquoted(line, 0, '#');
  const bool apart = hash == 0 || absl::ascii_isspace(line[hash - 1]);
  return apart && !StartsWithErrorValue(line.substr(hash)) ? hash : line.size();
}

std::string_view Unpad(std::string_view cell) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  do {
    cell = absl::StripAsciiWhitespace(cell);
  } while (absl::ConsumePrefix(&cell, kNoBreakSpace) || absl::ConsumeSuffix(&cell, kNoBreakSpace));
  return cell;
}

bool EndsInsideQuotes(std::string_view text) {
  static const LazyRE2 kOpenCell = {R"re((^|[,;\t ])"([^"]|"")*$)re", RE2::Latin1};
  return absl::StrContains(text, '"') && std::ranges::count(text, '"') % 2 == 1 &&
         RE2::PartialMatch(text, *kOpenCell);
}

// A spreadsheet quotes a cell that has line breaks.
void ReadToClosingQuote(InputFile& file, TextLine& line) {
  constexpr size_t kMaxCellBytes = 1 << 20;
  const size_t limit = line.text.size() + kMaxCellBytes;
  while (true) {
    const std::optional<std::string_view> more = file.NextLine();
    if (!more || line.text.size() > limit) file.FailAt(line.number, "a quote is not closed");
    absl::StrAppend(&line.text, " ", *more);
    if (std::ranges::count(*more, '"') % 2 == 1) return;
  }
}

[[noreturn]] void RefuseWideRow(const InputFile& file, const TextLine& line) {
  file.FailAt(line.number, file.max_cells() == InputFile::kMaxCells
                               ? "this row has more than 2^26 cells"
                               : "this row has more cells than --max-input allows");
}

// 3 and 0.5 for 3*0.5; 1 and the cell for any other.
std::pair<size_t, std::string_view> AsRepeat(std::string_view cell) {
  const size_t star = cell.find('*');
  const size_t count = star == cell.npos ? 0 : ParsePlain<size_t>(cell.substr(0, star)).value_or(0);
  if (count > 0 && IsNumber(cell.substr(star + 1))) return {count, cell.substr(star + 1)};
  return {1, cell};
}

}  // namespace

bool ReadTextLine(InputFile& file, TextLine& line) {
  line.comment.clear();
  line.commented = false;
  line.gap = line.empty_cell = line.empty_row = 0;
  while (const std::optional<std::string_view> whole = file.NextLine()) {
    const std::string_view text = whole->substr(0, FindComment(*whole));
    if (text.find_first_not_of(",; \t\"\f") != text.npos) {
      line.number = file.line();
      line.text = text;
      if (EndsInsideQuotes(text)) ReadToClosingQuote(file, line);
      if (line.commented) line.gap = 0;
      return true;
    }
    if (text == R"("")") line.empty_cell = file.line();
    if (text.size() < whole->size()) {
      line.commented = true;
      line.comment = whole->substr(std::min(whole->find_first_not_of("#%/ \t"), whole->size()));
      continue;
    }
    if (line.gap == 0) line.gap = file.line();
    if (line.empty_row == 0 && text.find_first_of(",;\t") != text.npos)
      line.empty_row = file.line();
  }
  return false;
}

char GuessSeparator(std::string_view line) {
  const std::string_view text = absl::StripAsciiWhitespace(line);
  const auto has = [&](char separator) { return FindUnquoted(text, 0, separator) < text.size(); };
  if (has(';')) return ';';
  const bool tabs_pad_commas = absl::StrContains(text, ",\t") || absl::StrContains(text, "\t,");
  if (has('\t') && !tabs_pad_commas) return '\t';
  if (has(',')) return ',';
  return ' ';
}

void TextRow::Split(const InputFile& file, const TextLine& line, char separator) {
  const std::string_view text = line.text;
  cells.clear();
  all_quoted = true;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = FindUnquoted(text, start, separator);
    const std::string_view cell = Unpad(text.substr(start, end - start));
    start = end + 1;
    if (separator == ' ' && cell.empty()) continue;
    const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    if (cells.empty()) first_quoted = quoted;
    all_quoted = all_quoted && (quoted || cell.empty());
    if (cells.size() == file.max_cells()) RefuseWideRow(file, line);
    cells.push_back(quoted ? Unpad(cell.substr(1, cell.size() - 2)) : cell);
  }
  with_empty = cells.size();
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

void TextRow::ExpandRepeats(const InputFile& file, const TextLine& line) {
  if (!absl::StrContains(line.text, '*')) return;
  size_t total = 0;
  for (const std::string_view cell : cells) {
    const size_t count = AsRepeat(cell).first;
    if (count > file.max_cells() - total) RefuseWideRow(file, line);
    total += count;
  }
  with_empty += total - cells.size();
  const std::vector<std::string_view> written = std::exchange(cells, {});
  cells.reserve(total);
  for (const std::string_view cell : written) {
    const auto [count, value] = AsRepeat(cell);
    cells.insert(cells.end(), count, value);
  }
}

bool IsTitle(const InputFile& file, const TextLine& line) {
  TextRow words;
  words.Split(file, line, ' ');
  return !words[1].empty() && !absl::StrContains("([/", words[1][0]);
}

std::string Respelled(std::string_view cell) {
  return absl::StrReplaceAll(cell, {{",", "."}, {"\u2212", "-"}});
}

bool IsNumber(std::string_view cell) {
  return Parse<std::complex<long double>>(Respelled(cell)).has_value();
}

bool IsMissingMark(std::string_view cell) {
  static const LazyRE2 kMark = {
      R"((?i)[-?*.–—]+|<?n/?a>?|n\.a\.?|null|none|missing|true|false|##+|#\S+[!?])"};
  return RE2::FullMatch(cell, *kMark) || StartsWithErrorValue(cell);
}

bool StartsLikeNumber(std::string_view cell) {
  static const LazyRE2 kDigitFirst = {R"(^\PL*\p{Nd})"};
  return IsNumber(cell) || RE2::PartialMatch(Printable(cell.substr(0, 100)), *kDigitFirst);
}

}  // namespace reprise::formats
