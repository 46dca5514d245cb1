#include "client/description/json_lines.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace reprise::client {
namespace {

namespace io = google::protobuf::io;

// The tokenizer is the text format's. It complains of JSON's escapes, but ends strings rightly.
struct IgnoreErrors : io::ErrorCollector {
  void RecordError(int, io::ColumnNumber, std::string_view) override {}
};

// An object or an array that is open.
struct Container {
  std::string path;
  bool is_array = false;
  int count = 0;
};

// A key may be a field's name, or that in camel case.
std::string FieldName(std::string_view key) {
  std::string name;
  for (const char letter : key) {
    if (absl::ascii_isupper(letter)) name += '_';
    if (letter != '"' && letter != '\'') name += absl::ascii_tolower(letter);
  }
  return name;
}

}  // namespace

std::map<std::string, int> JsonLines(std::string_view text) {
  io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  IgnoreErrors errors;
  io::Tokenizer tokens(&stream, &errors);
  std::map<std::string, int> lines;
  std::vector<Container> open;
  while (tokens.Next()) {
    const std::string& token = tokens.current().text;
    const std::string& before = tokens.previous().text;
    if (token == "}" || token == "]") {
      if (!open.empty()) open.pop_back();
      continue;
    }
    std::string path;
    if (!open.empty()) {
      if (before != "{" && before != "[" && before != ",") continue;  // the rest of a value
      Container& parent = open.back();
      if (parent.is_array) {
        path = absl::StrCat(parent.path, "[", parent.count++, "]");
      } else {
        path = absl::StrCat(parent.path, parent.path.empty() ? "" : ".", FieldName(token));
        tokens.Next();  // the colon
        tokens.Next();
      }
      lines[path] = tokens.current().line + 1;
    }
    const std::string& start = tokens.current().text;
    if (start == "{" || start == "[") open.push_back({path, start == "["});
  }
  return lines;
}

}  // namespace reprise::client
