#include "server/compiler/python/syntax/lexer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "server/compiler/ir/limits.h"
#include "utf8_validity.h"

namespace reprise::python {
namespace {

bool IsLetter(char c) { return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c); }

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  std::vector<Token> Run() {
    while (at_ < source_.size()) {
      const int column = SkipIndentation();
      if (SkipBlank()) continue;
      Indent(column);
      LogicalLine();
    }
    for (; indents_.size() > 1; indents_.pop_back()) Add(Token::kDedent, at_);
    Add(Token::kEnd, at_);
    return std::move(tokens_);
  }

 private:
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\n';
  }
  bool AtLineEnd() const { return Peek() == '\n' || Peek() == '\r'; }
  void Add(Token::Kind kind, size_t start) {
    tokens_.push_back({kind, source_.substr(start, at_ - start), line_});
  }

  void NextLine() {
    at_ = std::min(at_ + (Peek() == '\r' && Peek(1) == '\n' ? 2 : 1), source_.size());
    ++line_;
  }

  int SkipIndentation() {
    int column = 0;
    for (; Peek() == ' ' || Peek() == '\t' || Peek() == '\f'; ++at_)
      column = Peek() == ' ' ? column + 1 : Peek() == '\t' ? column / 8 * 8 + 8 : 0;
    return column;
  }

  // Past the rest of the line, if that holds no token.
  bool SkipBlank() {
    if (Peek() != '#' && !AtLineEnd()) return false;
    while (!AtLineEnd()) ++at_;
    NextLine();
    return true;
  }

  void Indent(int column) {
    if (indents_.empty()) indents_.push_back(column);
    if (column > indents_.back()) {
      if (indents_.size() > kMaxIndentation)
        throw SyntaxError{
            line_, absl::StrCat("blocks are nested deeper than the limit of ", kMaxIndentation)};
      indents_.push_back(column);
      Add(Token::kIndent, at_);
    }
    for (; indents_.size() > 1 && column < indents_.back(); indents_.pop_back())
      Add(Token::kDedent, at_);
    if (column != indents_.back())
      throw SyntaxError{line_, "the indentation matches no outer block"};
  }

  void LogicalLine() {
    std::vector<Token> open;
    while (true) {
      SkipIndentation();
      if (Peek() == '\\' && (Peek(1) == '\n' || Peek(1) == '\r')) {
        ++at_;
        NextLine();
      } else if (Peek() != '#' && !AtLineEnd()) {
        NextToken(open);
      } else if (open.empty()) {
        Add(Token::kNewline, at_);
        SkipBlank();
        return;
      } else if (at_ == source_.size()) {
        throw SyntaxError{open.back().line,
                          absl::StrCat("\"", open.back().text, "\" is never closed")};
      } else {
        SkipBlank();
      }
    }
  }

  void NextToken(std::vector<Token>& open) {
    const size_t start = at_;
    if (absl::ascii_isdigit(Peek()) || (Peek() == '.' && absl::ascii_isdigit(Peek(1)))) {
      const bool hexadecimal = absl::ascii_tolower(Peek(1)) == 'x';
      for (char last = 0; IsLetter(Peek()) || Peek() == '.' ||
                          (last == 'e' && !hexadecimal && (Peek() == '+' || Peek() == '-'));
           ++at_)
        last = absl::ascii_tolower(Peek());
      const std::string_view number = source_.substr(start, at_ - start);
      if (number[0] == '0' && number.find_first_not_of("0123456789_") == number.npos &&
          number.find_first_not_of("0_") != number.npos)
        throw SyntaxError{line_, "an integer cannot start with 0; an octal one starts with 0o"};
      return Add(Token::kNumber, start);
    }
    while (IsLetter(Peek())) ++at_;
    const std::string_view word = source_.substr(start, at_ - start);
    if ((Peek() == '"' || Peek() == '\'') && word.size() <= 2 &&
        word.find_first_not_of("rRbBuUfFtT") == word.npos) {
      const int first_line = line_;
      SkipString(word.find_first_of("fFtT") != word.npos, 0);
      Add(Token::kString, start);
      tokens_.back().line = first_line;
      return;
    }
    if (!word.empty()) return Add(Token::kName, start);

    constexpr std::string_view kLong[] = {"**=", "//=", ">>=", "<<=", "...",
                                          "**",  "//",  ">>",  "<<",  "->"};
    const auto* known = std::ranges::find_if(
        kLong, [&](std::string_view text) { return source_.substr(at_).starts_with(text); });
    const char first = Peek();
    const bool with_equals =
        Peek(1) == '=' && std::string_view("+-*/%&|^@<>=!:").find(first) != std::string_view::npos;
    at_ += known != std::end(kLong) ? known->size() : with_equals ? 2 : 1;
    Add(Token::kOperator, start);
    if (first == '(' || first == '[' || first == '{') open.push_back(tokens_.back());
    if (first != ')' && first != ']' && first != '}') return;
    if (open.empty())
      throw SyntaxError{line_, absl::StrCat("\"", tokens_.back().text, "\" closes nothing")};
    open.pop_back();
  }

  // The fields of an f-string may hold strings with the same quotes.
  void SkipString(bool formatted, int depth) {
    const int first_line = line_;
    const std::string quote(Peek(1) == Peek() && Peek(2) == Peek() ? 3 : 1, Peek());
    at_ += quote.size();
    for (int fields = 0; fields > 0 || !source_.substr(at_).starts_with(quote);) {
      if (at_ >= source_.size() || (AtLineEnd() && quote.size() == 1 && fields == 0) ||
          depth > kMaxIndentation)
        throw SyntaxError{first_line, "the string is never closed"};
      if (fields > 0 && (Peek() == '"' || Peek() == '\'')) {
        SkipString(absl::ascii_tolower(source_[at_ - 1]) == 'f', depth + 1);
        continue;
      }
      if (Peek() == '\\' && Peek(1) != '{' && Peek(1) != '}') {
        ++at_;
      } else if (formatted && Peek() == '{') {
        fields == 0 && Peek(1) == '{' ? void(++at_) : void(++fields);
      } else if (fields > 0 && Peek() == '}') {
        --fields;
      }
      AtLineEnd() ? NextLine() : void(++at_);
    }
    at_ += quote.size();
  }

  const std::string_view source_;
  size_t at_ = 0;
  int line_ = 1;
  std::vector<int> indents_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> Tokenize(std::string_view source) { return Lexer(source).Run(); }

std::string ContentsOf(std::string_view literal) {
  const size_t prefix = literal.find_first_of("\"'");
  const size_t quote =
      literal.size() - prefix >= 6 && literal[prefix + 1] == literal[prefix] ? 3 : 1;
  const std::string_view body = literal.substr(prefix + quote, literal.size() - prefix - 2 * quote);
  std::string text;
  const bool raw = literal.substr(0, prefix).find_first_of("rR") != literal.npos;
  return !raw && absl::CUnescape(body, &text) && utf8_range::IsStructurallyValid(text)
             ? text
             : std::string(body);
}

}  // namespace reprise::python
