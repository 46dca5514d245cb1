#include "server/compiler/python/syntax/parser.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/python/syntax/expression_parser.h"

namespace reprise::python {
namespace {

// Each costs an exception.
constexpr int kMostInvalid = 1000;

// Why no program may run a statement that starts with this word. Empty if it may.
std::string_view WhyUnsupported(std::string_view word) {
  if (word == "class")
    return "a program has no classes; keep the fields in a dict or a tuple, and write functions";
  if (word == "try" || word == "except" || word == "finally")
    return "a program cannot catch errors; test for the cause with `if`";
  if (word == "global")
    return "a program cannot change a module's variables; pass the value in, and return it";
  if (word == "async" || word == "await")
    return "a program has no coroutines; write a plain function";
  return "";
}

class StatementParser : ExpressionParser {
 public:
  explicit StatementParser(std::string_view source) : ExpressionParser(Tokenize(source)) {}

  // Up to the end of the enclosing block.
  Tree Statements() {
    Tree block = {.kind = Tree::kBlock};
    while (Peek().kind != Token::kDedent && Peek().kind != Token::kEnd) {
      const size_t first = at_;
      const size_t count = block.children.size();
      try {
        Statement(block.children);
      } catch (const SyntaxError& error) {
        if (++invalid_ > kMostInvalid) throw;
        block.children.resize(count);
        Tree& invalid = block.children.emplace_back(Skip(first, Tree::kInvalid, error.cause));
        invalid.line = error.line;
      }
    }
    for (const Tree& child : block.children) block.depth = std::max(block.depth, child.depth);
    return block;
  }

 private:
  // Passes over the line that starts at `first`, and its block.
  Tree Skip(size_t first, Tree::Kind kind, std::string_view why) {
    for (at_ = first; Peek().kind != Token::kNewline;) ++at_;
    Tree skipped = Made(first, kind, why);
    at_ = first;
    int blocks = 0;
    bool ended = false;
    do {
      Budget::Spend(1);
      if (Peek().kind == Token::kName) skipped.names.push_back(Peek().text);
      blocks += (Peek().kind == Token::kIndent) - (Peek().kind == Token::kDedent);
      ended = Peek().kind == Token::kNewline || Peek().kind == Token::kDedent;
      ++at_;
    } while (!ended || blocks > 0 || Peek().kind == Token::kIndent || Sees("else") || Sees("elif"));
    return skipped;
  }

  Tree Suite() {
    if (Peek().kind != Token::kNewline) {
      Tree block = {.kind = Tree::kBlock};
      SimpleStatements(block.children);
      return block;
    }
    if (tokens_[++at_].kind != Token::kIndent) Unexpected("an indented block");
    ++at_;
    Tree block = Statements();
    ++at_;
    return block;
  }

  // Takes the colon and the block that follow `head`.
  Tree WithSuite(size_t first, Tree head) {
    head = Finish(first, std::move(head));
    Expect(":");
    return Append(std::move(head), Suite());
  }

  Tree Append(Tree head, Tree child) const {
    const std::string_view source = head.source;
    const int line = head.line;
    head.children.push_back(std::move(child));
    head = Finish(at_ - 1, std::move(head));
    head.source = source;
    head.line = line;
    return head;
  }

  Tree WithElse(Tree head) {
    if (!Takes("else")) return Append(std::move(head), {.kind = Tree::kBlock});
    Expect(":");
    return Append(std::move(head), Suite());
  }

  void Statement(std::vector<Tree>& out) {
    const size_t first = at_;
    if (const std::string_view why = WhyUnsupported(Peek().text); !why.empty()) {
      Tree& skipped = out.emplace_back(Skip(first, Tree::kUnsupported, why));
      if (skipped.names[0] == "class")
        skipped.names.resize(std::min<size_t>(skipped.names.size(), 2));
    } else if (Sees("if")) {
      out.push_back(If());
    } else if (Takes("while")) {
      out.push_back(WithElse(WithSuite(first, Made(first, Tree::kWhile, "", Expression()))));
    } else if (Takes("for")) {
      Tree target = Expressions(/*targets=*/true);
      Expect("in");
      out.push_back(WithElse(
          WithSuite(first, Made(first, Tree::kFor, "", std::move(target), Expressions()))));
    } else if (Takes("with")) {
      Tree contexts = Made(first, Tree::kWith, "", Expressions());
      out.push_back(Sees("as") ? Skip(first, Tree::kUnsupported, "`with` takes only np.errstate")
                               : WithSuite(first, std::move(contexts)));
    } else if (Sees("def") || Sees("@")) {
      Definition(out);
    } else {
      SimpleStatements(out);
    }
  }

  // Each `elif` is the one statement of an `else`.
  Tree If() {
    std::vector<Tree> arms;
    do {
      const size_t first = at_++;
      arms.push_back(WithSuite(first, Made(first, Tree::kIf, "", Expression())));
    } while (Sees("elif"));
    Tree rest = WithElse(std::move(arms.back()));
    for (arms.pop_back(); !arms.empty(); arms.pop_back())
      rest = Append(std::move(arms.back()), std::move(rest));
    return rest;
  }

  void Definition(std::vector<Tree>& out) {
    std::vector<Tree> decorators;
    for (; Takes("@"); ++at_) {
      decorators.push_back(Expression());
      if (Peek().kind != Token::kNewline) Unexpected();
    }
    const size_t first = at_;
    if (!Takes("def")) return Statement(out);
    const std::string_view name = Name();
    Expect("(");
    Tree function = Made(first, Tree::kFunction, name, Parameters(")"));
    if (Takes("->")) Expression();
    function = WithSuite(first, std::move(function));
    for (Tree& decorator : decorators) function = Append(std::move(function), std::move(decorator));
    Budget::Spend(at_ - first);
    if (std::any_of(&tokens_[first], &tokens_[at_],
                    [](const Token& token) { return token.text == "yield"; })) {
      function.children[1] = {.kind = Tree::kUnsupported,
                              .text = "a program cannot `yield`; fill an array, or return a list",
                              .source = function.source,
                              .line = function.line};
    }
    out.push_back(WithLocals(std::move(function)));
  }

  void SimpleStatements(std::vector<Tree>& out) {
    do {
      Simple(out);
    } while (Takes(";") && Peek().kind != Token::kNewline);
    if (Peek().kind != Token::kNewline) Unexpected();
    ++at_;
  }

  Tree Optional() { return Peek().kind == Token::kNewline || Sees(";") ? Tree() : Expressions(); }

  void Simple(std::vector<Tree>& out) {
    const size_t first = at_;
    if (Takes("pass")) return;
    if (Takes("break") || Takes("continue")) {
      out.push_back(
          Made(first, tokens_[first].text == "break" ? Tree::kBreak : Tree::kContinue, ""));
    } else if (Takes("return")) {
      out.push_back(Made(first, Tree::kReturn, "", Optional()));
    } else if (Takes("raise")) {
      out.push_back(Made(first, Tree::kRaise, "", Optional()));
      if (Takes("from")) Expression();
    } else if (Takes("assert")) {
      Tree condition = Expression();
      out.push_back(
          Made(first, Tree::kAssert, "", std::move(condition), Takes(",") ? Expression() : Tree()));
    } else if (Takes("del")) {
      out.push_back(Made(first, Tree::kDelete, "", Expressions()));
    } else if (Takes("nonlocal")) {
      Tree statement = {.kind = Tree::kNonlocal};
      do {
        statement.names.push_back(Name());
      } while (Takes(","));
      out.push_back(Finish(first, std::move(statement)));
    } else if (Sees("import") || Sees("from")) {
      Import(out);
    } else {
      Assignment(out);
    }
  }

  std::string ModuleName() {
    std::string name(Name());
    while (Takes(".")) absl::StrAppend(&name, ".", Name());
    return name;
  }

  void Import(std::vector<Tree>& out) {
    const size_t first = at_;
    if (!Takes("from")) {
      Expect("import");
      do {
        Tree statement = {.kind = Tree::kImport, .text = ModuleName()};
        if (Takes("as")) statement.names = {Name()};
        out.push_back(Finish(first, std::move(statement)));
      } while (Takes(","));
      return;
    }
    Tree statement = {.kind = Tree::kFrom};
    while (Sees(".") || Sees("...")) statement.text += tokens_[at_++].text;
    if (statement.text.empty() || !Sees("import")) statement.text += ModuleName();
    Expect("import");
    const bool bracketed = Takes("(");
    do {
      const std::string_view name = Takes("*") ? "*" : Name();
      statement.names.insert(statement.names.end(), {name, Takes("as") ? Name() : name});
    } while (Takes(",") && !Sees(")"));
    if (bracketed) Expect(")");
    out.push_back(Finish(first, std::move(statement)));
  }

  void Assignment(std::vector<Tree>& out) {
    const size_t first = at_;
    Tree left = Expressions();
    if (Takes(":")) {
      Expression();
      if (!Sees("=")) return;
    }
    if (const std::string_view sign = Peek().text;
        Peek().kind == Token::kOperator && sign.size() > 1 && sign.ends_with('=') && sign != ":=") {
      ++at_;
      return out.push_back(Made(first, Tree::kAugmented, sign.substr(0, sign.size() - 1),
                                std::move(left), Expressions()));
    }
    Tree statement = {.kind = Tree::kAssign};
    statement.children.push_back(std::move(left));
    while (Takes("=")) statement.children.push_back(Expressions());
    std::ranges::rotate(statement.children, statement.children.end() - 1);
    out.push_back(Finish(first, std::move(statement)));
  }

  int invalid_ = 0;
};

}  // namespace

void AddTargetNames(const Tree& target, std::vector<std::string_view>& names) {
  if (target.kind == Tree::kName) names.push_back(target.source);
  if (target.kind != Tree::kTuple && target.kind != Tree::kList && target.kind != Tree::kStarred)
    return;
  for (const Tree& child : target.children) AddTargetNames(child, names);
}

void AddBoundNames(const Tree& statement, std::vector<std::string_view>& names) {
  Budget::Spend(1);
  // Each view points into the source, since a tree moves while it is built.
  const auto in_source = [&](std::string_view name) {
    return statement.source.substr(statement.source.rfind(name), name.size());
  };
  switch (statement.kind) {
    case Tree::kFunction:
      if (!statement.text.empty()) names.push_back(in_source(statement.text));
      return;
    case Tree::kAssign:
      for (size_t k = 1; k < statement.children.size(); ++k) AddTargetNames(statement[k], names);
      break;
    case Tree::kFor:
      if (statement.children.size() == 2) break;  // a comprehension's
      [[fallthrough]];
    case Tree::kAugmented:
    case Tree::kNamed:
    case Tree::kDelete:
      AddTargetNames(statement[0], names);
      break;
    case Tree::kImport:
      names.push_back(statement.names.empty()
                          ? in_source(statement.text.substr(0, statement.text.find('.')))
                          : statement.names[0]);
      break;
    case Tree::kFrom:
      for (size_t k = 1; k < statement.names.size(); k += 2) names.push_back(statement.names[k]);
      break;
    default:
      break;
  }
  for (const Tree& child : statement.children) AddBoundNames(child, names);
}

Tree ExpressionParser::WithLocals(Tree function) {
  std::vector<std::string_view>& names = function.names;
  AddBoundNames(function[1], names);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  const auto drop_nonlocals = [&](const auto& again, const Tree& tree) -> void {
    for (size_t k = 0; tree.kind == Tree::kNonlocal && k < tree.names.size(); ++k) {
      Budget::Spend(names.size());
      std::erase(names, tree.names[k]);
    }
    for (size_t k = 0; tree.kind != Tree::kFunction && k < tree.children.size(); ++k)
      again(again, tree[k]);
  };
  drop_nonlocals(drop_nonlocals, function[1]);
  return function;
}

Tree ParseModule(std::string_view source) {
  const Budget::Loan tokens(2 * sizeof(Token) * source.size());
  return StatementParser(source).Statements();
}

}  // namespace reprise::python
