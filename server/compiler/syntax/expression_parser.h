// The token cursor and the expression grammar, shared by the two entry points of parser.h.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "server/compiler/syntax/lexer.h"
#include "server/compiler/syntax/parser.h"

namespace reprise {

class ExpressionParser {
 public:
  explicit ExpressionParser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  absl::StatusOr<Syntax> Expression() { return Operators(0); }

  const Token& Peek() const { return tokens_[next_]; }
  const Token& Take() { return tokens_[next_++]; }
  // Takes the next token if it is this operator or keyword.
  bool Accept(std::string_view text);
  absl::Status Expect(std::string_view text);
  absl::StatusOr<std::string_view> ExpectName();
  absl::Status Unexpected(std::string_view expected) const;
  // The source from `first` to the last token taken.
  std::string_view Since(const Token& first) const;

 private:
  // An expression whose operators bind at least as tightly as `weakest`.
  absl::StatusOr<Syntax> Operators(int weakest);
  absl::StatusOr<Syntax> Prefix(int weakest);
  absl::StatusOr<Syntax> Postfix();
  absl::StatusOr<Syntax> Atom();
  absl::Status Arguments(std::string_view closer, Syntax& node);
  absl::StatusOr<Syntax> Finish(Syntax node, const Token& first) const;

  std::vector<Token> tokens_;
  size_t next_ = 0;
  int nesting_ = 0;
};

}  // namespace reprise
