#include "client/formats/text/selector.h"

#include <filesystem>
#include <numeric>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

namespace reprise::formats {
namespace {

using Headings = std::vector<std::vector<std::string>>;

// The columns of "2", "2-4" or "2-", or none if there are no such columns.
std::vector<size_t> NumberedColumns(std::string_view item, size_t width) {
  static const LazyRE2 kRange = {R"((\d+)(-(\d+)?)?)"};
  size_t first = 0;
  std::string dash;
  std::optional<size_t> given_last;
  if (!RE2::FullMatch(item, *kRange, &first, &dash, &given_last)) return {};
  const size_t last = dash.empty() ? first : given_last.value_or(width - 1);
  if (first > last || last >= width) return {};
  std::vector<size_t> columns(last - first + 1);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

std::vector<size_t> NamedColumns(std::string_view item, const Headings& headings) {
  std::set<size_t> columns;
  for (const std::vector<std::string>& names : headings) {
    for (size_t k = 0; k < names.size(); ++k) {
      if (names[k] == item) columns.insert(k);
    }
  }
  return {columns.begin(), columns.end()};
}

std::string DescribeColumns(size_t width, const Headings& headings) {
  constexpr size_t kMostShown = 12;
  std::string text =
      width == 1 ? "its one column is 0" : absl::StrCat("its columns are 0 to ", width - 1);
  for (size_t k = 0; !headings.empty() && k < std::min(width, kMostShown); ++k) {
    absl::StrAppend(&text, k == 0 ? ", named " : ", ", Quote(headings[0][k]));
  }
  return !headings.empty() && width > kMostShown ? text + " and so on" : text;
}

}  // namespace

std::pair<std::string, std::string> SplitSelector(const std::string& argument) {
  for (size_t end = argument.size(); end != argument.npos && end > 0;
       end = argument.rfind('#', end - 1)) {
    std::error_code error;
    const auto status = std::filesystem::status(argument.substr(0, end), error);
    if (std::filesystem::exists(status) && !std::filesystem::is_directory(status)) {
      return {argument.substr(0, end), argument.substr(std::min(end + 1, argument.size()))};
    }
  }
  return {argument, ""};
}

Selector::Selector(const InputFile& file, std::string_view text) {
  for (std::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    item = absl::StripAsciiWhitespace(item);
    if (item == "all") {
      all = true;
    } else if (item == "header") {
      header = true;
    } else if (item == "from0" || item == "from1") {
      if (first_index) file.FailAt(0, "give only one of #from0 and #from1");
      first_index = item == "from1" ? 1 : 0;
    } else {
      columns.emplace_back(item);
    }
  }
  if (all && header) file.FailAt(0, "give only one of #all and #header");
}

std::vector<size_t> Selector::Columns(const InputFile& file, size_t width,
                                      const Headings& headings) const {
  if (columns.empty()) return NumberedColumns("0-", width);
  std::vector<size_t> chosen;
  for (const std::string& item : columns) {
    const std::vector<size_t> numbered = NumberedColumns(item, width);
    const std::vector<size_t> named = NamedColumns(item, headings);
    if (numbered.empty() && named.empty()) {
      file.FailAt(0, absl::StrCat("the table has no column ", Quote(item), "; ",
                                  DescribeColumns(width, headings)));
    }
    if (named.size() > 1 || (!named.empty() && !numbered.empty() && named != numbered)) {
      file.FailAt(0, absl::StrCat(Quote(item),
                                  " could mean more than one column; give a range, "
                                  "as in ",
                                  file.name(), "#", named[0], "-", named[0]));
    }
    const std::vector<size_t>& found = named.empty() ? numbered : named;
    chosen.insert(chosen.end(), found.begin(), found.end());
  }
  return chosen;
}

}  // namespace reprise::formats
