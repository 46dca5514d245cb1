#include "server/compiler/python/node_statements.h"

#include <algorithm>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/python/draft/passes.h"
#include "server/compiler/python/node_tracer.h"
#include "server/compiler/python/syntax/lexer.h"
#include "server/compiler/python/syntax/parser.h"

namespace reprise::python {
namespace {

// An empty block if it is not Python.
Tree ParsedOrEmpty(std::string_view source) {
  try {
    return source.size() <= kMaxSourceBytes ? ParseModule(source) : Tree();
  } catch (const SyntaxError&) {
    return {};
  }
}

// Whether it is a name of NumPy's that the array language lacks.
bool IsNewFunction(const std::string& name) {
  static const auto* const kNames = [] {
    auto* names = new std::vector<std::string_view>;
    AddBoundNames(BuiltInModules().at("_numpy")->tree, *names);
    return names;
  }();
  const bool old = FindFunction(name, 1) || FindFunction(name, 2) || name == "dot" ||
                   name == "diag" || (FindReducer(name) && name != "prod");
  return !old && std::ranges::count(*kNames, name) > 0;
}

}  // namespace

std::vector<std::string_view> NodeStatements::Split(std::string_view source) {
  const Tree block = ParsedOrEmpty(source);
  std::vector<std::string_view> parts;
  for (size_t k = 0; k < block.children.size(); ++k) {
    const Tree& statement = block[k];
    if (statement.kind == Tree::kInvalid) return {};
    const size_t start = statement.source.data() - source.data();
    const size_t end =
        k + 1 < block.children.size() ? block[k + 1].source.data() - source.data() : source.size();
    const bool compound = std::ranges::count(statement.children, Tree::kBlock, &Tree::kind) > 0;
    parts.push_back(compound ? source.substr(start, end - start) : statement.source);
  }
  return parts;
}

NodeStatements::NodeStatements(const ParsedModules& modules, const Givens& givens,
                               ProgramLibrary& library)
    : modules_(modules), givens_(givens), library_(library) {
  std::vector<std::string_view> names;
  for (const auto& [name, module] : modules) {
    for (const Tree& statement : module->tree.children) {
      if (statement.kind != Tree::kImport && statement.kind != Tree::kFrom)
        AddBoundNames(statement, names);
    }
  }
  defined_.insert(names.begin(), names.end());
}

bool NodeStatements::ShowsNumPy(const Scope& scope, const Tree& tree) const {
  bool shows = false;
  VisitTree(tree, [&](const Tree& part) {
    shows |= part.kind == Tree::kSlice || part.kind == Tree::kEllipsis ||
             part.kind == Tree::kKeyword || part.kind == Tree::kList;
    shows |= part.kind == Tree::kName &&
             (part.text == "None" || part.text == "np" || part.text == "reprise" ||
              scope.IsComplex(part.text) || modules_.contains(part.text) || Defines(part.text));
    shows |= part.kind == Tree::kNumber && absl::EndsWithIgnoreCase(part.text, "j");
    shows |= part.kind == Tree::kCall &&
             (part[0].kind == Tree::kAttribute || IsNewFunction(part[0].text));
  });
  return shows;
}

Nodes NodeStatements::Trace(Scope& scope, const ParsedModule& statement, bool settles,
                            bool& could_settle) {
  Tracer t(scope);
  t.origin = scope.place();
  values_ ? void(t.values = *std::move(values_)) : SetValues(t, givens_);
  SetFindings(t, givens_);
  Interpreter interpreter(t, modules_, library_, settles);
  const absl::Cleanup keep = [&] {
    values_ = std::move(t.values);
    could_settle = interpreter.could_settle;
    scope.MoveTo(t.origin);
  };
  try {
    TraceNodeStatement(interpreter, modules_, statement);
  } catch (const NeverReturns&) {
    t.has_sure_failure = true;
  }
  if (t.has_sure_failure)
    ShowsNumPy(scope, statement.tree) ? t.Warn("it has a part that always fails")
                                      : t.Refuse("it always fails");
  if (!interpreter.copied_matrices.empty())
    t.Refuse(
        "a node cannot scale or add sparse matrices; do that to their products, as in 2 * (A @ x)");
  return NodesOf(t);
}

std::optional<absl::StatusOr<Nodes>> NodeStatements::Check(Scope& scope, std::string_view text) {
  const Tree block = ParsedOrEmpty(text);
  if (block.children.size() != 1 || block[0].kind == Tree::kFor || block[0].kind == Tree::kInvalid)
    return std::nullopt;
  const ParsedModule statement("", std::string(text), 0);
  for (bool settles = false;; settles = true) {
    bool could_settle = false;
    try {
      Nodes nodes = Trace(scope, statement, settles, could_settle);
      used = true;
      return nodes;
    } catch (const Refusal& refusal) {
      if (!settles && could_settle && refusal.kind != Refusal::kPastLimit) continue;
      if (!ShowsNumPy(scope, block)) return std::nullopt;
      needs_sizes = refusal.kind == Refusal::kOfSizes;
      return Invalid(refusal.message);
    }
  }
}

}  // namespace reprise::python
