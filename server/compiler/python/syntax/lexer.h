// Cuts any Python 3 into tokens.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reprise::python {

struct Token {
  enum Kind { kName, kNumber, kString, kOperator, kNewline, kIndent, kDedent, kEnd };
  Kind kind;
  std::string_view text;  // a string has its prefix and its quotes
  int line;
};

struct SyntaxError {
  int line;
  std::string cause;
};

// The first line may be indented. Throws SyntaxError.
std::vector<Token> Tokenize(std::string_view source);

// What a kString stands for.
std::string ContentsOf(std::string_view literal);

}  // namespace reprise::python
