#include "server/compiler/syntax/parser.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/syntax/expression_parser.h"

namespace reprise {
namespace {

using Statements = std::vector<StatementSyntax>;

class StatementParser : public ExpressionParser {
 public:
  StatementParser(std::vector<Token> tokens, std::string_view source)
      : ExpressionParser(std::move(tokens)), source_(source) {}

  absl::StatusOr<Statements> All() {
    Statements all;
    while (Peek().kind != Token::kEnd) {
      if (const absl::Status status = Line(0, all); !status.ok())
        return Within(Excerpt(Current()), status);
    }
    return all;
  }

  // Where the statement that is being parsed starts.
  size_t reached() const { return current_ - source_.data(); }

 private:
  // The text of the statement that is being parsed.
  std::string_view Current() const {
    const size_t end = source_.find_first_of(";\n", Peek().text.data() - source_.data());
    return source_.substr(reached(), end - reached());
  }

  absl::Status Line(int depth, Statements& out) {
    if (Peek().text != "for" && Peek().text != "if") return SimpleStatements(out);
    ASSIGN_OR_RETURN(out.emplace_back(), Compound(depth));
    return absl::OkStatus();
  }

  absl::Status SimpleStatements(Statements& out) {
    for (;;) {
      while (Accept(";")) {
      }
      if (Peek().kind == Token::kEnd || Accept("\n")) return absl::OkStatus();
      current_ = Peek().text.data();
      if (Peek().text == "for" || Peek().text == "if") {
        return Invalid(Quoted(Peek().text), " must start a line");
      }
      ASSIGN_OR_RETURN(out.emplace_back(), Simple());
      if (Peek().kind != Token::kEnd && Peek().text != "\n" && Peek().text != ";") {
        return Unexpected("\";\" or a new line");
      }
    }
  }

  absl::StatusOr<StatementSyntax> Simple() {
    const Token& first = Peek();
    StatementSyntax statement;
    if (Accept("break")) {
      statement.kind = StatementSyntax::kBreak;
    } else {
      ASSIGN_OR_RETURN(statement.target, Expression());
      statement.token = Peek().text;
      if (!std::ranges::any_of(std::array{"=", "+=", "-=", "*=", "/="},
                               [&](const char* op) { return Accept(op); })) {
        return Unexpected("=, +=, -=, *= or /=");
      }
      ASSIGN_OR_RETURN(statement.value, Expression());
    }
    statement.text = Since(first);
    return statement;
  }

  absl::StatusOr<StatementSyntax> Compound(int depth) {
    const Token& first = Take();
    current_ = first.text.data();
    if (depth >= kMaxNesting)
      return Invalid("blocks are nested deeper than the limit of ", kMaxNesting,
                     "; each elif is a level");
    StatementSyntax statement;
    statement.kind = first.text == "for" ? StatementSyntax::kFor : StatementSyntax::kIf;
    if (statement.kind == StatementSyntax::kFor) {
      ASSIGN_OR_RETURN(statement.token, ExpectName());
      RETURN_IF_ERROR(Expect("in"));
    }
    ASSIGN_OR_RETURN(statement.value, Expression());
    statement.text = Since(first);
    RETURN_IF_ERROR(Block(first.indent, depth, statement.body));
    if (statement.kind == StatementSyntax::kIf && Peek().indent == first.indent) {
      if (Peek().text == "elif") {
        ASSIGN_OR_RETURN(statement.otherwise.emplace_back(), Compound(depth + 1));
      } else if (Accept("else")) {
        RETURN_IF_ERROR(Block(first.indent, depth, statement.otherwise));
      }
    }
    return statement;
  }

  absl::Status Block(Indent header, int depth, Statements& out) {
    RETURN_IF_ERROR(Expect(":"));
    const bool one_line = Peek().kind != Token::kEnd && !Accept("\n");
    if (one_line) {
      RETURN_IF_ERROR(SimpleStatements(out));
    }
    const Indent indent = Peek().indent;
    if (!one_line && indent.column <= header.column) return Unexpected("an indented block");
    while (Peek().indent.column > header.column) {
      current_ = Peek().text.data();
      if (one_line || Peek().indent.column != indent.column)
        return Invalid("the indentation matches no block");
      if (Peek().indent != indent || indent.characters <= header.characters)
        return Invalid("the indentation mixes tabs and spaces");
      RETURN_IF_ERROR(Line(depth + 1, out));
    }
    return absl::OkStatus();
  }

  std::string_view source_;
  const char* current_ = source_.data();
};

}  // namespace

absl::StatusOr<Syntax> ParseExpression(std::string_view source) {
  ASSIGN_OR_RETURN(std::vector<Token> tokens, Tokenize(source));
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::kNewline; });
  ExpressionParser parser(std::move(tokens));
  ASSIGN_OR_RETURN(Syntax syntax, parser.Expression());
  if (parser.Peek().kind != Token::kEnd) return parser.Unexpected("the end of the expression");
  return syntax;
}

absl::StatusOr<Statements> ParseStatements(std::string_view source, size_t& reached) {
  ASSIGN_OR_RETURN(std::vector<Token> tokens, Tokenize(source));
  StatementParser parser(std::move(tokens), source);
  absl::StatusOr<Statements> statements = parser.All();
  reached = parser.reached();
  return statements;
}

std::string Excerpt(std::string_view source) {
  constexpr size_t kLongest = 160;
  std::string text(source.substr(0, kLongest));
  for (char& c : text) {
    if (!absl::ascii_isprint(c)) c = absl::ascii_isspace(c) ? ' ' : '?';
  }
  absl::RemoveExtraAsciiWhitespace(&text);
  return absl::StrCat("`", text, source.size() > kLongest ? "...`" : "`");
}

}  // namespace reprise
