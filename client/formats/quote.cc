#include "client/formats/quote.h"

#include <utf8_validity.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace reprise::formats {

std::string Printable(std::string_view text) {
  constexpr std::string_view kReplacement = "\uFFFD";
  static const LazyRE2 kUnseen = {R"([\p{Cc}\p{Cf}])"};
  std::string shown;
  while (!text.empty()) {
    const size_t valid = utf8_range::SpanStructurallyValid(text);
    absl::StrAppend(&shown, text.substr(0, valid), valid < text.size() ? kReplacement : "");
    text.remove_prefix(std::min(valid + 1, text.size()));
  }
  std::ranges::replace(shown, '\t', ' ');
  RE2::GlobalReplace(&shown, *kUnseen, kReplacement);
  return shown;
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 40;
  size_t end = std::min(text.size(), kLongest);
  while (end < std::min(text.size(), kLongest + 3) && (text[end] & 0xC0) == 0x80) ++end;
  return absl::StrCat("\"", Printable(text.substr(0, end)), end < text.size() ? "...\"" : "\"");
}

}  // namespace reprise::formats
