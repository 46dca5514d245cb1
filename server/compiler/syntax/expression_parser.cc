#include "server/compiler/syntax/expression_parser.h"

#include <algorithm>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "server/compiler/ir/limits.h"

namespace reprise {
namespace {

// Python's precedences.
enum Binding {
  kIf,
  kOr,
  kAnd,
  kNot,
  kCompare,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kSum,
  kTerm,
  kSign,
  kPower
};

int BindingOf(const Token& token) {
  static const std::map<std::string_view, int> kBindings = {
      {"if", kIf},     {"or", kOr},      {"and", kAnd},    {"<", kCompare},  {"<=", kCompare},
      {">", kCompare}, {">=", kCompare}, {"==", kCompare}, {"!=", kCompare}, {"|", kBitOr},
      {"^", kBitXor},  {"&", kBitAnd},   {"<<", kShift},   {">>", kShift},   {"+", kSum},
      {"-", kSum},     {"*", kTerm},     {"/", kTerm},     {"//", kTerm},    {"%", kTerm},
      {"@", kTerm},    {"**", kPower}};
  const auto found = kBindings.find(token.text);
  return found == kBindings.end() ? -1 : found->second;
}

absl::Status TooDeep() {
  return Invalid("the expression is nested deeper than the limit of ", kMaxExpressionDepth);
}

Syntax Around(Syntax::Kind kind, std::string_view token, Syntax child) {
  Syntax node{.kind = kind, .token = token};
  node.children.push_back(std::move(child));
  return node;
}

}  // namespace

bool ExpressionParser::Accept(std::string_view text) {
  if (Peek().text != text) return false;
  ++next_;
  return true;
}

absl::Status ExpressionParser::Expect(std::string_view text) {
  return Accept(text) ? absl::OkStatus() : Unexpected(Quoted(text));
}

absl::StatusOr<std::string_view> ExpressionParser::ExpectName() {
  if (Peek().kind != Token::kName) return Unexpected("a name");
  return Take().text;
}

absl::Status ExpressionParser::Unexpected(std::string_view expected) const {
  const bool at_end = Peek().kind == Token::kEnd || Peek().kind == Token::kNewline;
  return Invalid("expected ", expected, " but found ", at_end ? "the end" : Quoted(Peek().text));
}

std::string_view ExpressionParser::Since(const Token& first) const {
  const std::string_view last = tokens_[next_ - 1].text;
  return {first.text.begin(), last.end()};
}

absl::StatusOr<Syntax> ExpressionParser::Finish(Syntax node, const Token& first) const {
  node.text = Since(first);
  // A chain of comparisons becomes a chain of `and`.
  const int own = std::max<int>(1, node.operators.size());
  for (const Syntax& child : node.children) node.depth = std::max(node.depth, child.depth + own);
  if (node.depth > kMaxExpressionDepth) return TooDeep();
  return node;
}

absl::StatusOr<Syntax> ExpressionParser::Operators(int weakest) {
  const absl::Cleanup leave = [this] { --nesting_; };
  if (++nesting_ > kMaxExpressionDepth) return TooDeep();
  const Token& first = Peek();
  ASSIGN_OR_RETURN(Syntax left, Prefix(weakest));
  for (int binding = 0; (binding = BindingOf(Peek())) >= weakest;) {
    Syntax node = Around(Syntax::kBinary, Peek().text, std::move(left));
    if (binding == kIf) {
      Take();
      node.kind = Syntax::kConditional;
      ASSIGN_OR_RETURN(node.children.emplace_back(), Operators(kOr));
      RETURN_IF_ERROR(Expect("else"));
      ASSIGN_OR_RETURN(node.children.emplace_back(), Operators(kIf));
    } else if (binding == kCompare) {
      node.kind = Syntax::kComparison;
      while (BindingOf(Peek()) == kCompare) {
        node.operators.push_back(Take().text);
        ASSIGN_OR_RETURN(node.children.emplace_back(), Operators(kBitOr));
      }
    } else {
      Take();
      ASSIGN_OR_RETURN(node.children.emplace_back(),
                       Operators(binding == kPower ? kSign : binding + 1));
    }
    ASSIGN_OR_RETURN(left, Finish(std::move(node), first));
  }
  return left;
}

absl::StatusOr<Syntax> ExpressionParser::Prefix(int weakest) {
  const Token& first = Peek();
  const bool negation = weakest <= kNot && Accept("not");
  if (!negation && !Accept("-") && !Accept("+") && !Accept("~")) return Postfix();
  ASSIGN_OR_RETURN(Syntax operand, Operators(negation ? kNot : kSign));
  return Finish(Around(Syntax::kUnary, first.text, std::move(operand)), first);
}

absl::StatusOr<Syntax> ExpressionParser::Postfix() {
  const Token& first = Peek();
  ASSIGN_OR_RETURN(Syntax node, Atom());
  for (;;) {
    if (node.kind == Syntax::kName && Accept("(")) {
      node.kind = Syntax::kCall;
      RETURN_IF_ERROR(Arguments(")", node));
    } else if (Accept("[")) {
      node = Around(Syntax::kSubscript, {}, std::move(node));
      if (Peek().text == "]") return Unexpected("an index");
      RETURN_IF_ERROR(Arguments("]", node));
    } else if (Accept(".")) {
      ASSIGN_OR_RETURN(const std::string_view attribute, ExpectName());
      if (Peek().text == "(") {
        return Invalid(
            "there are no modules and no methods; call a function by its name alone, as in sum(x)");
      }
      node = Around(Syntax::kAttribute, attribute, std::move(node));
    } else {
      return node;
    }
    ASSIGN_OR_RETURN(node, Finish(std::move(node), first));
  }
}

absl::Status ExpressionParser::Arguments(std::string_view closer, Syntax& node) {
  while (!Accept(closer)) {
    const Token& first = Peek();
    const auto slice = [&] {
      return Invalid(
          "slices are not part of the language; use an index name, as in y[i] = x[i + 1]");
    };
    if (first.text == ":") return slice();
    ASSIGN_OR_RETURN(Syntax argument, Expression());
    if (Peek().text == ":") return slice();
    if (Accept("for")) {
      ASSIGN_OR_RETURN(const std::string_view name, ExpectName());
      RETURN_IF_ERROR(Expect("in"));
      argument = Around(Syntax::kGenerator, name, std::move(argument));
      ASSIGN_OR_RETURN(argument.children.emplace_back(), Operators(kOr));
      ASSIGN_OR_RETURN(argument, Finish(std::move(argument), first));
    }
    node.children.push_back(std::move(argument));
    if (!Accept(",")) return Expect(closer);
  }
  return absl::OkStatus();
}

absl::StatusOr<Syntax> ExpressionParser::Atom() {
  if (Accept("(")) {
    ASSIGN_OR_RETURN(Syntax inner, Expression());
    RETURN_IF_ERROR(Expect(")"));
    return inner;
  }
  const std::string_view text = Peek().text;
  Syntax node{.token = text, .text = text};
  switch (Peek().kind) {
    case Token::kName:
      break;
    case Token::kInteger:
      node.kind = Syntax::kInteger;
      break;
    case Token::kFloat:
      node.kind = Syntax::kFloat;
      break;
    case Token::kString:
      node.kind = Syntax::kString;
      node.token = text.substr(1, text.size() - 2);
      break;
    default:
      return Unexpected("an expression");
  }
  Take();
  return node;
}

}  // namespace reprise
