#include "server/compiler/check/slips.h"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace reprise {
namespace {

// Index names are as short as `i`, `k2` or `ii`.
constexpr size_t kLongestIndexName = 2;
constexpr int kMostNameSearches = 32;

bool Mentions(const Syntax& syntax, std::string_view name) {
  return (syntax.kind == Syntax::kName && syntax.token == name) ||
         std::ranges::any_of(syntax.children,
                             [&](const Syntax& child) { return Mentions(child, name); });
}

}  // namespace

void WarnOfReversedOperator(Scope& scope, const StatementSyntax& assignment) {
  if (assignment.token != "=") return;
  const std::string_view rest(assignment.token.end(), assignment.text.end());
  if (!rest.starts_with('+') && !rest.starts_with("- ")) return;
  const std::string_view sign = rest.substr(0, 1);
  scope.Warn(absl::StrCat("\"=", sign, "\" assigns (did you mean \"", sign, "=\"?)"));
}

void WarnOfCaret(Scope& scope, const Syntax& syntax, const Operand& a, const Operand& b) {
  if (syntax.token != "^") return;
  const bool of_sizes = a.strength == Strength::kWeak && a.value->free.empty();
  const bool tight = *std::prev(b.text.begin()) == '^';
  if (a.text == "2" || a.text == "10" || ((b.text == "2" || b.text == "3") && (of_sizes || tight)))
    scope.Warn("\"^\" is exclusive or; a power is \"**\", and a mask can be written as 0x2");
}

void WarnOfSubscripts(Scope& scope, const StatementSyntax& assignment, const Shape& shape) {
  const auto subscripts = assignment.target.children | std::views::drop(1);
  const auto runs = [&](const Syntax& s) {
    return s.kind == Syntax::kName && scope.IsNewName(s.token);
  };
  if (std::ranges::none_of(subscripts, runs)) return;
  for (size_t axis = 0; axis < subscripts.size(); ++axis) {
    if (subscripts[axis].kind != Syntax::kName) continue;
    const std::string_view name = subscripts[axis].token;
    if (name.size() > kLongestIndexName) {
      if (!runs(subscripts[axis]) || Mentions(assignment.value, name) ||
          ++scope.name_searches > kMostNameSearches)
        continue;
      if (const std::string hint = scope.Suggest(name, {"iteration"}); !hint.empty())
        scope.Warn(absl::StrCat(Quoted(name), " is a new name, so it runs over its axis", hint));
      continue;
    }
    const std::optional<int> id = scope.Find(name);
    if (!id) continue;
    const Symbol::Role role = scope.program.symbols[*id].role;
    // `u[n, j]` is the last row of n + 1, and `u[n, j]` of n rows has a warning of its own.
    if ((role != Symbol::kParam && role != Symbol::kExtent) ||
        scope.program.dims[shape[axis]].extent == *id)
      continue;
    scope.Warn(absl::StrCat(Quoted(name),
                            role == Symbol::kParam ? " is a parameter" : " is an extent",
                            ", so it picks one position while the new index names beside it run; "
                            "use another name, or write +",
                            name, " if that is meant"));
  }
}

void WarnOfUnreadNames(Scope& scope) {
  for (const auto& [id, place] : scope.unread) {
    const Symbol& symbol = scope.program.symbols[id];
    if (symbol.name.starts_with('_')) continue;
    if (symbol.role == Symbol::kParam) {
      scope.Warn("nothing uses it, so setting it changes nothing", place);
    } else {
      scope.Warn(absl::StrCat(Quoted(symbol.name), " is never read",
                              scope.warnings_full() ? "" : scope.Suggest(symbol.name)),
                 place);
    }
  }
}

}  // namespace reprise
