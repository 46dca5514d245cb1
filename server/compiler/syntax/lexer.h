// Splits the array language into tokens.
#pragma once

#include <string_view>
#include <vector>

#include "server/base/status.h"

namespace reprise {

// As in Python, lines must compare alike in both, so that the width of a tab decides nothing.
struct Indent {
  int column = 0;
  int characters = 0;

  bool operator==(const Indent&) const = default;
};

struct Token {
  enum Kind { kName, kKeyword, kInteger, kFloat, kString, kOperator, kNewline, kEnd };
  Kind kind;
  std::string_view text;  // points into the source
  Indent indent;          // of the line that the token's statement starts on
};

// Ends with kEnd. Comments, empty lines, and line ends inside brackets give no token.
absl::StatusOr<std::vector<Token>> Tokenize(std::string_view source);

// Whether `text` can name something in the language.
bool IsName(std::string_view text);

}  // namespace reprise
