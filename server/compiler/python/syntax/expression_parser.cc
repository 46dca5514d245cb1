#include "server/compiler/python/syntax/expression_parser.h"

#include <algorithm>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "server/base/status.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/limits.h"

namespace reprise::python {
namespace {

enum Level {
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

// Of a binary operator; below all levels for anything else.
int LevelOf(const Token& token) {
  static const auto& kLevels = *new std::map<std::string_view, int>{
      {"or", kOr},       {"and", kAnd},    {"<", kCompare},  {"<=", kCompare}, {">", kCompare},
      {">=", kCompare},  {"==", kCompare}, {"!=", kCompare}, {"in", kCompare}, {"is", kCompare},
      {"not", kCompare}, {"|", kBitOr},    {"^", kBitXor},   {"&", kBitAnd},   {"<<", kShift},
      {">>", kShift},    {"+", kSum},      {"-", kSum},      {"*", kTerm},     {"/", kTerm},
      {"//", kTerm},     {"%", kTerm},     {"@", kTerm},     {"**", kPower}};
  const auto found = kLevels.find(token.text);
  return found == kLevels.end() ? -1 : found->second;
}

bool IsKeyword(std::string_view word) {
  constexpr std::string_view kWords[] = {
      "and",    "as",   "assert", "async",  "await",  "break",   "class",    "continue",
      "def",    "del",  "elif",   "else",   "except", "finally", "for",      "from",
      "global", "if",   "import", "in",     "is",     "lambda",  "nonlocal", "not",
      "or",     "pass", "raise",  "return", "try",    "while",   "with",     "yield"};
  return std::ranges::binary_search(kWords, word);
}

SyntaxError TooDeep(int line) {
  return {line, absl::StrCat("it is nested deeper than the limit of ", kMaxExpressionDepth,
                             "; assign its parts to variables")};
}

}  // namespace

bool ExpressionParser::Takes(std::string_view text) {
  if (!Sees(text)) return false;
  ++at_;
  return true;
}

void ExpressionParser::Expect(std::string_view text) {
  if (!Takes(text)) Unexpected(Quoted(text));
}

std::string_view ExpressionParser::Name() {
  if (Peek().kind != Token::kName || IsKeyword(Peek().text)) Unexpected("a name");
  return tokens_[at_++].text;
}

void ExpressionParser::Unexpected(std::string_view wanted) const {
  const std::string found = Peek().kind == Token::kIndent ? "indentation"
                            : Peek().text.empty()         ? "end of the line"
                                                          : Quoted(Peek().text);
  throw SyntaxError{Peek().line, absl::StrCat("syntax error: unexpected ", found,
                                              wanted.empty() ? "" : "; expected ", wanted)};
}

Tree ExpressionParser::Finish(size_t first, Tree tree) const {
  Budget::Hold(2 * sizeof(Tree) + tree.text.size());
  tree.line = tokens_[first].line;
  const std::string_view last = tokens_[std::max(at_, first + 1) - 1].text;
  tree.source = {tokens_[first].text.begin(), last.end()};
  for (const Tree& child : tree.children) tree.depth = std::max(tree.depth, child.depth + 1);
  if (tree.depth > kMaxExpressionDepth) throw TooDeep(tree.line);
  return tree;
}

bool ExpressionParser::StartsExpression() const {
  if (Peek().kind == Token::kName) return !IsKeyword(Peek().text) || Sees("not") || Sees("lambda");
  if (Peek().kind != Token::kOperator) return !Peek().text.empty();
  return Sees("(") || Sees("[") || Sees("{") || Sees("-") || Sees("+") || Sees("~") || Sees("*") ||
         Sees("...");
}

Tree ExpressionParser::Expression() {
  const size_t first = at_;
  const absl::Cleanup leave = [this] { --depth_; };
  if (++depth_ > kMaxExpressionDepth) throw TooDeep(Peek().line);
  if (Takes("lambda")) {
    Tree parameters = Parameters(":");
    const size_t body = at_;
    Tree value = Expression();
    return WithLocals(Made(first, Tree::kFunction, "", std::move(parameters),
                           Made(body, Tree::kReturn, "", std::move(value))));
  }
  Tree value = Operation(kOr);
  if (value.kind == Tree::kName && Takes(":="))
    return Made(first, Tree::kNamed, "", std::move(value), Expression());
  if (!Takes("if")) return value;
  Tree condition = Operation(kOr);
  Expect("else");
  return Made(first, Tree::kConditional, "", std::move(condition), std::move(value), Expression());
}

Tree ExpressionParser::Item(bool target) {
  const size_t first = at_;
  if (Takes("*")) return Made(first, Tree::kStarred, "*", Operation(kBitOr));
  return target ? Operation(kBitOr) : Expression();
}

Tree ExpressionParser::Expressions(bool targets) {
  const size_t first = at_;
  Tree item = Item(targets);
  if (!Sees(",")) return item;
  Tree tuple = {.kind = Tree::kTuple};
  tuple.children.push_back(std::move(item));
  while (Takes(",") && StartsExpression()) tuple.children.push_back(Item(targets));
  return Finish(first, std::move(tuple));
}

Tree ExpressionParser::Operation(int level) {
  const size_t first = at_;
  const absl::Cleanup leave = [this] { --depth_; };
  if (++depth_ > kMaxExpressionDepth) throw TooDeep(Peek().line);
  const std::string_view sign = Peek().text;
  Tree left;
  if (level <= kNot && Takes("not")) {
    left = Made(first, Tree::kUnary, sign, Operation(kNot));
  } else if (Takes("-") || Takes("+") || Takes("~")) {
    left = Made(first, Tree::kUnary, sign, Operation(kSign));
  } else {
    left = Primary();
  }
  for (int found; (found = LevelOf(Peek())) >= level;) {
    if (found == kCompare) {
      left = Comparison(first, std::move(left));
      continue;
    }
    const std::string_view text = tokens_[at_++].text;
    left = Made(first, Tree::kBinary, text, std::move(left),
                Operation(found == kPower ? kSign : found + 1));
  }
  return left;
}

Tree ExpressionParser::Comparison(size_t first, Tree left) {
  Tree chain = {.kind = Tree::kComparison};
  chain.children.push_back(std::move(left));
  while (LevelOf(Peek()) == kCompare) {
    std::string_view text = tokens_[at_++].text;
    if (text == "is" && Takes("not")) text = "is not";
    if (text == "not") {
      Expect("in");
      text = "not in";
    }
    chain.names.push_back(text);
    chain.children.push_back(Operation(kBitOr));
  }
  return Finish(first, std::move(chain));
}

Tree ExpressionParser::Primary() {
  const size_t first = at_;
  Tree value = Atom();
  while (true) {
    if (Takes(".")) {
      value = Made(first, Tree::kAttribute, Name(), std::move(value));
    } else if (Takes("[")) {
      Tree index = {.kind = Tree::kTuple};
      index.children.push_back(Index());
      const bool single = !Sees(",") && index[0].kind != Tree::kStarred;
      while (Takes(",") && !Sees("]")) index.children.push_back(Index());
      Expect("]");
      value = Made(first, Tree::kSubscript, "", std::move(value),
                   single ? std::move(index.children[0]) : Finish(first, std::move(index)));
    } else if (Takes("(")) {
      Tree call = {.kind = Tree::kCall};
      call.children.push_back(std::move(value));
      while (!Sees(")")) {
        call.children.push_back(Argument());
        if (!Takes(",")) break;
      }
      Expect(")");
      value = Finish(first, std::move(call));
    } else {
      return value;
    }
  }
}

Tree ExpressionParser::Argument() {
  const size_t first = at_;
  if (Takes("*") || Takes("**"))
    return Made(first, Tree::kStarred, tokens_[first].text, Expression());
  Tree value = Expression();
  if (value.kind == Tree::kName && Takes("="))
    return Made(first, Tree::kKeyword, value.text, Expression());
  return Sees("for") ? Comprehension(first, std::move(value), "(") : std::move(value);
}

Tree ExpressionParser::Index() {
  const size_t first = at_;
  const auto part = [this] { return StartsExpression() ? Expression() : Tree(); };
  Tree start = Sees(":") ? Tree() : Item();
  if (!Takes(":")) return start;
  Tree stop = part();
  return Made(first, Tree::kSlice, "", std::move(start), std::move(stop),
              Takes(":") ? part() : Tree());
}

Tree ExpressionParser::Atom() {
  const size_t first = at_;
  if (Peek().kind == Token::kString) return Strings();
  if (Peek().kind == Token::kNumber) return Made(first, Tree::kNumber, tokens_[at_++].text);
  if (Takes("...")) return Made(first, Tree::kEllipsis, "");
  if (Takes("(")) return Bracketed(first, "(", ")");
  if (Takes("[")) return Bracketed(first, "[", "]");
  if (Takes("{")) return Bracketed(first, "{", "}");
  if (!StartsExpression() || Peek().kind != Token::kName) Unexpected();
  return Made(first, Tree::kName, Name());
}

Tree ExpressionParser::Strings() {
  const size_t first = at_;
  Tree joined = {.kind = Tree::kString};
  for (; Peek().kind == Token::kString; ++at_) {
    if (Peek().text.find_first_of("fFtTbB") < Peek().text.find_first_of("\"'"))
      joined.kind = Tree::kFormatted;
    joined.text += ContentsOf(Peek().text);
  }
  return Finish(first, std::move(joined));
}

Tree ExpressionParser::Bracketed(size_t first, std::string_view opener, std::string_view closer) {
  Tree list = {.kind = opener == "(" ? Tree::kTuple : opener == "[" ? Tree::kList : Tree::kDict};
  bool comma = false;
  bool set = false;
  while (!Sees(closer)) {
    const size_t start = at_;
    Tree item = opener == "{" && Takes("**") ? Made(start, Tree::kStarred, "**", Operation(kBitOr))
                                             : Item();
    if (opener == "{" && (item.kind != Tree::kStarred || item.text != "**")) {
      set |= !Takes(":");
      if (!set) item = Made(start, Tree::kTuple, "", std::move(item), Expression());
    }
    if (list.children.empty() && Sees("for")) {
      list = Comprehension(first, std::move(item), opener);
      break;
    }
    list.children.push_back(std::move(item));
    if (!Takes(",")) break;
    comma = true;
  }
  Expect(closer);
  if (set) return Made(first, Tree::kUnsupported, "a program has no sets; write a tuple");
  if (list.kind == Tree::kTuple && list.children.size() == 1 && !comma)
    return std::move(list.children[0]);
  return Finish(first, std::move(list));
}

Tree ExpressionParser::Comprehension(size_t first, Tree element, std::string_view opener) {
  Tree whole = {.kind = Tree::kComprehension, .text = std::string(opener)};
  whole.children.push_back(std::move(element));
  for (size_t clause = at_; Sees("for") || Sees("if"); clause = at_) {
    if (Takes("if")) {
      whole.children.push_back(Operation(kOr));
      continue;
    }
    Expect("for");
    Tree target = Expressions(/*targets=*/true);
    Expect("in");
    whole.children.push_back(Made(clause, Tree::kFor, "", std::move(target), Operation(kOr)));
  }
  return Finish(first, std::move(whole));
}

Tree ExpressionParser::Parameters(std::string_view closer) {
  const size_t first = at_;
  Tree list = {.kind = Tree::kBlock};
  while (!Sees(closer)) {
    if (const size_t start = at_; !Takes("/")) {
      std::string name = Takes("*") ? "*" : Takes("**") ? "**" : "";
      if (name != "*" || !Sees(",")) name += Name();
      Tree annotation = closer == ")" && Takes(":") ? Item() : Tree();
      list.children.push_back(Made(start, Tree::kParameter, name,
                                   Takes("=") ? Expression() : Tree(), std::move(annotation)));
    }
    if (!Takes(",")) break;
  }
  Expect(closer);
  return Finish(first, std::move(list));
}

}  // namespace reprise::python
