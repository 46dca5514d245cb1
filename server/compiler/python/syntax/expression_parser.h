// Parses Python's expressions, from a position in the tokens. It throws SyntaxError.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/compiler/python/syntax/lexer.h"
#include "server/compiler/python/syntax/tree.h"

namespace reprise::python {

class ExpressionParser {
 protected:
  explicit ExpressionParser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  const Token& Peek() const { return tokens_[at_]; }
  bool Sees(std::string_view text) const { return Peek().text == text; }
  bool Takes(std::string_view text);
  void Expect(std::string_view text);
  std::string_view Name();
  [[noreturn]] void Unexpected(std::string_view wanted = "") const;

  // Fills in what follows from the tokens from `first` up to here, and from the children.
  Tree Finish(size_t first, Tree tree) const;
  template <typename... Children>
  Tree Made(size_t first, Tree::Kind kind, std::string_view text, Children... children) const {
    Tree tree = {.kind = kind, .text = std::string(text)};
    (tree.children.push_back(std::move(children)), ...);
    return Finish(first, std::move(tree));
  }

  Tree Expression();
  // One, or a tuple without brackets. With `targets` it stops before `in`.
  Tree Expressions(bool targets = false);
  // Up to `closer`, which it takes.
  Tree Parameters(std::string_view closer);
  // Gives a kFunction its locals.
  static Tree WithLocals(Tree function);

  const std::vector<Token> tokens_;
  size_t at_ = 0;
  int depth_ = 0;

 private:
  bool StartsExpression() const;
  // Of operators that bind at least as tightly as `level`.
  Tree Operation(int level);
  Tree Comparison(size_t first, Tree left);
  Tree Primary();
  Tree Atom();
  Tree Strings();
  Tree Item(bool target = false);
  Tree Bracketed(size_t first, std::string_view opener, std::string_view closer);
  Tree Comprehension(size_t first, Tree element, std::string_view opener);
  Tree Argument();
  Tree Index();
};

}  // namespace reprise::python
