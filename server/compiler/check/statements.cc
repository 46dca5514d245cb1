#include "server/compiler/check/statements.h"

#include <algorithm>
#include <utility>

#include "server/compiler/check/expressions/arithmetic.h"
#include "server/compiler/check/expressions/arrays.h"
#include "server/compiler/check/expressions/calls.h"
#include "server/compiler/check/expressions/conversions.h"
#include "server/compiler/check/expressions/expressions.h"
#include "server/compiler/check/slips.h"
#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

// The elements that `array[subscripts]` stands for on the left. Each new name among the
// subscripts becomes a local, whose variable is added to `runs`.
absl::StatusOr<Operand> CheckSubscriptTarget(Scope& scope, const StatementSyntax& syntax,
                                             std::vector<int>& runs) {
  const Syntax& target = syntax.target;
  ASSIGN_OR_RETURN(const Operand array, CheckWritable(scope, target.children[0]));
  if (target.children.size() - 1 > array.shape().size()) {
    return Invalid("too many indices: ", Quoted(array.text), " is ", scope.Describe(array.shape()));
  }
  WarnOfSubscripts(scope, syntax, array.shape());
  std::vector<Operand> indices;
  for (size_t axis = 0; axis + 1 < target.children.size(); ++axis) {
    const Syntax& subscript = target.children[axis + 1];
    if (subscript.kind == Syntax::kName && scope.IsNewName(subscript.token)) {
      runs.push_back(scope.NewVariable());
      scope.locals[std::string(subscript.token)] = {arrays::Local(runs.back())};
    }
    ASSIGN_OR_RETURN(indices.emplace_back(), CheckScalar(scope, subscript));
    if (const ArrayPtr& index = indices.back().value;
        !index->Is<op::Local>() && !index->free.empty()) {
      return Invalid("on the left, a subscript is a new name or a scalar, but ",
                     Quoted(subscript.text),
                     " varies; write a `for ... in prange(...)` block to store anywhere");
    }
  }
  return ApplySubscript(scope, array, indices);
}

// The view that `element` covers as `runs` go over their axes. Those come first, and then the
// axes that its subscripts left out.
ArrayPtr ViewOver(const std::vector<int>& runs, const Array& element) {
  Array view = element;
  view.shape.insert(view.shape.begin(), runs.size(), kNone);
  std::vector<op::View::Axis>& axes = std::get<op::View>(view.op).axes;
  for (size_t k = 0; k < axes.size(); ++k) {
    ArrayPtr& start = view.operands[k + 1];
    if (axes[k].along != kNone) {
      axes[k].along += runs.size();
    } else if (const auto* local = start->As<op::Local>()) {
      axes[k].along = std::ranges::find(runs, local->variable) - runs.begin();
      if (int& dim = view.shape[axes[k].along]; dim == kNone) dim = view.operands[0]->shape[k];
      start = arrays::Integer(0);
    }
  }
  return arrays::Make(std::move(view));
}

// Whether the scalar is made from a `dot` of matrices by element-wise operations. The shapes of its
// operands may suit a matrix product once the extents are known.
bool IsFromDotOfMatrices(const Array& scalar) {
  if (scalar.Is<op::Contract>()) return scalar.operands[0]->rank() > 1;
  return scalar.element_wise() && std::ranges::any_of(scalar.operands, [](const ArrayPtr& operand) {
           return IsFromDotOfMatrices(*operand);
         });
}

}  // namespace

absl::StatusOr<int> DeclareTemporary(Scope& scope, std::string_view name, const Operand& value) {
  if (const std::optional<int> id = scope.Find(name)) return *id;
  const Type widest = scope.temporary_types.emplace(name, value.type()).first->second;
  return scope.Declare({.name = std::string(name), .type = widest, .shape = value.shape()});
}

absl::StatusOr<Statement> CheckAssignment(Scope& scope, const StatementSyntax& syntax) {
  const bool subscripted = syntax.target.kind == Syntax::kSubscript;
  const Syntax& base = subscripted ? syntax.target.children[0] : syntax.target;
  RETURN_IF_ERROR(scope.RefuseComplex(base.token));
  const std::optional<int> known = scope.Find(base.token);
  const bool temporary = base.kind == Syntax::kName &&
                         (!known || scope.program.symbols[*known].role == Symbol::kTemporary);
  if (subscripted && temporary && !known) {
    return Invalid(Quoted(base.token),
                   " has no shape for a subscript to run over; declare it as a buffer",
                   scope.Suggest(base.token));
  }

  WarnOfReversedOperator(scope, syntax);
  std::vector<int> runs;
  Operand target;
  if (subscripted) {
    ASSIGN_OR_RETURN(target, CheckSubscriptTarget(scope, syntax, runs));
  } else if (!temporary || syntax.token != "=") {
    ASSIGN_OR_RETURN(target, CheckWritable(scope, base));
  }
  target.text = syntax.target.text;
  ASSIGN_OR_RETURN(Operand value, CheckExpression(scope, syntax.value));
  scope.locals.clear();
  if (!target.value && known) target = Whole(scope, *known);
  // `u /= sqrt(dot(u, u))` and its like mean the sum.
  const bool fills = syntax.token == "=" || value.value->Is<op::Contract>();
  if (fills && target.value && target.shape().size() > 1 && value.shape().empty() &&
      IsFromDotOfMatrices(*value.value))
    return DotIsNoMatrixProduct();
  if (syntax.token != "=") {
    ASSIGN_OR_RETURN(value, ApplyBinary(scope, FunctionOfAssignment(syntax), target, value));
  }
  if (temporary && !subscripted) {
    ASSIGN_OR_RETURN(const int id, DeclareTemporary(scope, base.token, value));
    scope.MarkAssigned(id);
    target = Whole(scope, id);
  }
  RETURN_IF_ERROR(PrepareStore(scope, target, value.type(), value.strength));
  if (!value.shape().empty()) {
    RETURN_IF_ERROR(
        scope.RequireEqual(target.shape(), syntax.target.text, value.shape(), value.text));
  }
  Update update = {target.value, Convert(scope, value.value, target.type())};
  if (!runs.empty()) {
    update.target = ViewOver(runs, *update.target);
    update.value =
        arrays::Make({op::Tabulate{runs}, target.type(), update.target->shape, {update.value}});
  }
  return Statement{std::move(update), Excerpt(syntax.text)};
}

absl::StatusOr<Operand> CheckWritable(Scope& scope, const Syntax& syntax) {
  if (syntax.kind == Syntax::kAttribute &&
      (syntax.token == "indptr" || syntax.token == "indices")) {
    return Invalid("cannot assign to ", Quoted(syntax.text),
                   ": a sparse matrix's pattern is fixed");
  }
  if (syntax.kind != Syntax::kName && (syntax.kind != Syntax::kAttribute || syntax.token != "data"))
    return Invalid("cannot assign to ", Quoted(syntax.text));
  // Updating a temporary is no use of it.
  auto unread = scope.unread.extract(scope.Find(syntax.token).value_or(kNone));
  ASSIGN_OR_RETURN(Operand array, CheckExpression(scope, syntax));
  scope.unread.insert(std::move(unread));
  if (const auto* parameter = array.value->As<op::Parameter>()) {
    const bool param = scope.program.symbols[parameter->symbol].role == Symbol::kParam;
    return Invalid(Quoted(syntax.text), " is ", param ? "a parameter" : "an extent",
                   ", so it cannot be assigned");
  }
  if (array.strength == Strength::kWeak) return Invalid("cannot assign to ", Quoted(syntax.text));
  return array;
}

absl::StatusOr<Operand> CheckNamedArray(Scope& scope, std::string_view field, std::string_view name,
                                        bool written) {
  const absl::StatusOr<Syntax> syntax = ParseExpression(name);
  if (!syntax.ok() || (syntax->kind != Syntax::kName &&
                       (syntax->kind != Syntax::kAttribute || syntax->token == "T"))) {
    return Invalid(field, " must name an array, not ", Quoted(name));
  }
  if (syntax->kind == Syntax::kName && !scope.Find(syntax->token)) {
    return Invalid(field, " ", Quoted(name), " is not declared", scope.Suggest(syntax->token));
  }
  ASSIGN_OR_RETURN(Operand array,
                   written ? CheckWritable(scope, *syntax) : CheckExpression(scope, *syntax));
  if (array.strength == Strength::kWeak)
    return Invalid(field, " ", Quoted(name), " is a number, not an array");
  scope.unread.erase(SymbolUnder(*array.value));
  return array;
}

absl::Status PrepareStore(Scope& scope, Operand& target, Type type, Strength strength) {
  Symbol& symbol = scope.program.symbols[SymbolUnder(*target.value)];
  if (symbol.role == Symbol::kTemporary) {
    const bool adapts = !symbol.shape.empty() && strength == Strength::kWeak;
    const Type widest =
        adapts ? Promote(symbol.type, Strength::kArray, type, strength) : Wider(symbol.type, type);
    scope.types_changed |= widest != symbol.type;
    scope.temporary_types[symbol.name] = symbol.type = widest;
    if (const Array& narrow = *target.value; narrow.type != widest)
      target.value = arrays::Make({narrow.op, widest, narrow.shape, narrow.operands});
  }
  if (IsFloat(symbol.type) || !IsFloat(type)) return absl::OkStatus();
  return Invalid(Quoted(symbol.name), " is ", NameOf(symbol.type), ", but the value is ",
                 NameOf(type), "; storing a float in an integer array needs a cast, such as ",
                 CodeNameOf(symbol.type), "()");
}

}  // namespace reprise
