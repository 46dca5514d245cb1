#include "server/compiler/check/statements.h"

#include <algorithm>
#include <utility>

#include "server/compiler/check/arithmetic.h"
#include "server/compiler/check/arrays.h"
#include "server/compiler/check/expressions.h"

namespace reprise {
namespace {

bool IsNewName(const Scope& scope, const Syntax& syntax) {
  if (syntax.kind != Syntax::kName || scope.Find(syntax.word) || scope.locals.contains(syntax.word))
    return false;
  return syntax.word != "iteration" || scope.iteration == kNone;
}

// Makes or widens the temporary `name` so that it can take `value`.
absl::StatusOr<int> PrepareTemporary(Scope& scope, std::string_view name, const Operand& value) {
  Type& widest = scope.temporary_types.emplace(name, value.type()).first->second;
  std::optional<int> id = scope.Find(name);
  if (!id) {
    ASSIGN_OR_RETURN(
        id, scope.Declare({.name = std::string(name), .type = widest, .shape = value.shape}));
  }
  Symbol& symbol = scope.program.symbols[*id];
  const Type type = symbol.shape.empty()
                        ? Wider(widest, value.type())
                        : Promote(widest, Strength::kArray, value.type(), value.strength);
  scope.types_changed |= type != widest;
  symbol.type = widest = type;
  return *id;
}

// The elements that `array[subscripts]` stands for on the left. Each new name among the
// subscripts becomes a local and gets a range in `runs`.
absl::StatusOr<Operand> CheckSubscriptTarget(Scope& scope, const Syntax& target,
                                             std::vector<Range>& runs) {
  ASSIGN_OR_RETURN(const Operand array, CheckExpression(scope, target.children[0]));
  if (target.children.size() - 1 > array.shape.size()) {
    return Invalid("too many indices: ", Quoted(array.text), " is ", scope.Describe(array.shape));
  }
  std::vector<Operand> indices;
  for (size_t axis = 0; axis + 1 < target.children.size(); ++axis) {
    const Syntax& subscript = target.children[axis + 1];
    if (IsNewName(scope, subscript)) {
      runs.push_back(Over(scope.NewVariable(), array.shape[axis]));
      scope.locals[std::string(subscript.word)] = {Variable(runs.back().variable)};
    }
    ASSIGN_OR_RETURN(indices.emplace_back(), CheckScalar(scope, subscript));
    if (const ExprPtr& index = indices.back().expr;
        index->kind != Expr::kVariable && !index->free.empty()) {
      return Invalid("on the left, a subscript is a new name or a scalar, but ",
                     Quoted(subscript.text),
                     " varies; write a `for ... in prange(...)` block to store anywhere");
    }
  }
  return ApplySubscript(scope, array, indices);
}

absl::StatusOr<Statement> CheckAssignment(Scope& scope, const StatementSyntax& syntax) {
  const bool subscripted = syntax.target.kind == Syntax::kSubscript;
  const Syntax& base = subscripted ? syntax.target.children[0] : syntax.target;
  if (base.kind != Syntax::kName) return Invalid("cannot assign to ", Quoted(syntax.target.text));
  const std::optional<int> known = scope.Find(base.word);
  const Symbol::Role role = known ? scope.program.symbols[*known].role : Symbol::kTemporary;
  if (role == Symbol::kParam || role == Symbol::kExtent) {
    return Invalid(Quoted(base.word), " is ", role == Symbol::kParam ? "a parameter" : "an extent",
                   ", so it cannot be assigned");
  }
  if (subscripted && !known) {
    return Invalid(Quoted(base.word),
                   " has no shape for a subscript to run over; declare it as a buffer",
                   scope.Suggest(base.word));
  }

  std::vector<Range> runs;
  Operand target;
  if (subscripted) {
    ASSIGN_OR_RETURN(target, CheckSubscriptTarget(scope, syntax.target, runs));
  } else if (role != Symbol::kTemporary || syntax.word != "=") {
    ASSIGN_OR_RETURN(target, CheckExpression(scope, base));
  }
  target.text = syntax.target.text;
  ASSIGN_OR_RETURN(Operand value, CheckExpression(scope, syntax.value));
  scope.locals.clear();
  if (syntax.word != "=") {
    ASSIGN_OR_RETURN(value, ApplyBinary(scope, syntax.word.substr(0, 1), target, value));
  }
  if (role == Symbol::kTemporary) {
    ASSIGN_OR_RETURN(const int id, PrepareTemporary(scope, base.word, value));
    if (!subscripted) target = Whole(scope, id);
    scope.MarkAssigned(id);
  } else if (IsFloat(value.type()) && !IsFloat(target.type())) {
    return Invalid(Quoted(base.word), " is ", NameOf(target.type()), ", but the value is ",
                   NameOf(value.type()),
                   "; storing a float in an integer array needs a cast, such as ",
                   CodeNameOf(target.type()), "()");
  }
  if (!value.shape.empty())
    RETURN_IF_ERROR(scope.RequireEqual(target.shape, syntax.target.text, value.shape, value.text));

  // The names that run come first in the domain, then the axes that were left out.
  Shape domain;
  std::map<int, ExprPtr> axes;
  for (const Range& range : runs) {
    axes[range.variable] = Variable(domain.size());
    domain.push_back(DimOf(range));
  }
  for (size_t axis = 0; axis < target.shape.size(); ++axis) {
    axes[axis] = Variable(domain.size());
    domain.push_back(target.shape[axis]);
  }
  return Statement{Over(domain), Substitute(target.expr, axes),
                   Substitute(Convert(scope, value.expr, target.type()), axes),
                   Excerpt(syntax.text)};
}

}  // namespace

absl::StatusOr<Compute> CheckCompute(Scope& scope, std::string_view where,
                                     std::string_view source) {
  scope.MoveTo(std::string(where));
  ASSIGN_OR_RETURN(const std::vector<StatementSyntax> statements, ParseStatements(source));
  Compute compute;
  for (const StatementSyntax& statement : statements) {
    scope.MoveTo(absl::StrCat(where, ": ", Excerpt(statement.text)));
    if (statement.kind != StatementSyntax::kAssign)
      return absl::UnimplementedError("this release runs no blocks");
    ASSIGN_OR_RETURN(compute.statements.emplace_back(), CheckAssignment(scope, statement));
  }
  return compute;
}

}  // namespace reprise
