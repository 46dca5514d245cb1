#include "server/compiler/check/expressions.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <ranges>
#include <utility>

#include "absl/algorithm/container.h"
#include "server/base/suggest.h"
#include "server/compiler/check/arithmetic.h"
#include "server/compiler/check/arrays.h"
#include "server/compiler/check/hints.h"
#include "server/compiler/check/slips.h"
#include "server/compiler/ir/host_eval.h"

namespace reprise {
namespace {

using Words = std::vector<std::string_view>;

const Words kReducers = {"sum", "min", "max", "argmin", "argmax"};
const Words kOfTwo = {"minimum", "maximum", "atan2", "dot"};
const Words kOtherFunctions = {"norm", "diag", "converged"};

// An expression or a sparse matrix.
absl::StatusOr<Operand> CheckOperand(Scope& scope, const Syntax& syntax);

absl::StatusOr<std::vector<Operand>> CheckChildren(Scope& scope, const Syntax& syntax,
                                                   size_t first = 0) {
  std::vector<Operand> operands;
  for (const Syntax& child : syntax.children | std::views::drop(first)) {
    ASSIGN_OR_RETURN(operands.emplace_back(), CheckExpression(scope, child));
  }
  return operands;
}

absl::StatusOr<Operand> CheckNumber(const Syntax& syntax) {
  ASSIGN_OR_RETURN(const Literal literal,
                   ParseLiteral(syntax.token, syntax.kind == Syntax::kInteger));
  return OperandOf(literal);
}

absl::StatusOr<Operand> CheckName(Scope& scope, std::string_view name) {
  if (const auto local = scope.locals.find(name); local != scope.locals.end()) {
    if (local->second.strength != Strength::kWeak) scope.locals_read.emplace(name);
    return local->second;
  }
  if (const std::optional<int> id = scope.Find(name)) {
    scope.unread.erase(*id);
    if (scope.finished_indices.contains(name)) {
      scope.Warn(absl::StrCat(Quoted(name),
                              " is the graph's again, not the index of the `for` that "
                              "has ended; give that index another name"));
    }
    if (scope.program.symbols[*id].role == Symbol::kTemporary && !scope.IsAssigned(*id)) {
      return Invalid(Quoted(name),
                     " is read before it is assigned on every path: assign it earlier, or give the "
                     "loop that assigns it min_iterations: \"1\"");
    }
    return Whole(scope, *id);
  }
  if (name == "pi") return OperandOf({std::numbers::pi});
  if (name == "inf") return OperandOf({std::numeric_limits<double>::infinity()});
  if (name == "nan") return OperandOf({std::numeric_limits<double>::quiet_NaN()});
  if (name == "True" || name == "False") return Operand{Truth(name == "True")};
  if (name == "iteration") {
    if (scope.iteration == kNone) return Invalid("\"iteration\" is used outside a loop");
    return Operand{Whole(scope, scope.iteration).expr};
  }
  return Invalid(Quoted(name), " is read before it is assigned", HintForValue(scope, name));
}

absl::StatusOr<Operand> CheckGenerator(Scope& scope, std::string_view reducer,
                                       const Syntax& generator) {
  ASSIGN_OR_RETURN(const CountedRange counted, CheckRange(scope, generator.children[1], "range"));
  const std::string name(generator.token);
  auto hidden = scope.locals.extract(name);
  scope.locals[name] = {counted.value};
  ASSIGN_OR_RETURN(const Operand term, CheckScalar(scope, generator.children[0]));
  scope.locals.erase(name);
  scope.locals.insert(std::move(hidden));
  ExprPtr result = ApplyReducer(scope, reducer, {counted.range}, term.expr);
  if (reducer.starts_with("arg"))
    result = Substitute(counted.value, {{counted.range.variable, result}});
  return Operand{.expr = result, .strength = Strength::kScalar};
}

absl::StatusOr<Operand> CheckConverged(Scope& scope, const Syntax& argument) {
  const bool named = argument.kind == Syntax::kName || argument.kind == Syntax::kString;
  const auto loop = scope.converged.find(argument.token);
  if (!named || loop == scope.converged.end()) {
    return Invalid("no loop is named ", Quoted(argument.text),
                   DidYouMean(argument.token, std::views::keys(scope.converged)));
  }
  return Whole(scope, loop->second);
}

// Where the shapes suit a matrix product, that is what NumPy's dot would be.
absl::Status RefuseDotOfMatrices(const Operand& a, const Operand& b) {
  if (a.shape.empty() || b.shape.empty() || a.shape.size() + b.shape.size() == 2 ||
      (a.shape == b.shape && a.shape.back() != b.shape.end()[-2]))
    return absl::OkStatus();
  return DotIsNoMatrixProduct();
}

absl::StatusOr<Operand> CheckCall(Scope& scope, const Syntax& call) {
  const std::string_view name = call.token;
  if (scope.Find(name) || scope.locals.contains(name)) {
    return Invalid(Quoted(name), " is one of the graph's own names, so it cannot be called");
  }
  Words known = ElementFunctions();
  for (const Words* more : {&kReducers, &kOfTwo, &kOtherFunctions})
    known.insert(known.end(), more->begin(), more->end());
  if (!absl::c_linear_search(known, name))
    return Invalid("there is no function ", Quoted(name), HintForFunction(name, known));
  const size_t wanted = absl::c_linear_search(kOfTwo, name) ? 2 : 1;
  if (call.children.size() != wanted) {
    return Invalid(
        name, " takes ", wanted, wanted == 1 ? " argument" : " arguments", ", not ",
        call.children.size(),
        name == "min" || name == "max" ? absl::StrCat(" (did you mean \"", name, "imum\"?)") : "");
  }
  const Syntax& first = call.children[0];
  if (name == "converged") return CheckConverged(scope, first);
  if (absl::c_linear_search(kReducers, name) && first.kind == Syntax::kGenerator)
    return CheckGenerator(scope, name, first);
  if (name == "diag") {
    ASSIGN_OR_RETURN(const Operand matrix, CheckOperand(scope, first));
    return ApplyDiagonal(scope, matrix);
  }
  ASSIGN_OR_RETURN(const std::vector<Operand> args, CheckChildren(scope, call));
  if (name == "dot") {
    RETURN_IF_ERROR(RefuseDotOfMatrices(args[0], args[1]));
    return ApplyDot(scope, args[0], args[1]);
  }
  if (wanted == 2) return ApplyBinary(scope, name, args[0], args[1]);
  if (name == "norm" || absl::c_linear_search(kReducers, name))
    return ApplyReduction(scope, name, args[0]);
  return ApplyFunction(scope, name, args[0]);
}

absl::StatusOr<Operand> CheckComparison(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(const std::vector<Operand> operands, CheckChildren(scope, syntax));
  Operand all{Truth(true)};
  for (size_t k = 0; k < syntax.operators.size(); ++k) {
    ASSIGN_OR_RETURN(const Operand one,
                     ApplyBinary(scope, syntax.operators[k], operands[k], operands[k + 1]));
    ASSIGN_OR_RETURN(all, ApplyBinary(scope, "and", all, one));
  }
  return all;
}

absl::StatusOr<Operand> Dispatch(Scope& scope, const Syntax& syntax) {
  switch (syntax.kind) {
    case Syntax::kName:
      return CheckName(scope, syntax.token);
    case Syntax::kInteger:
    case Syntax::kFloat:
      return CheckNumber(syntax);
    case Syntax::kString:
      return Invalid("text is no value");
    case Syntax::kGenerator:
      return Invalid("a generator belongs in sum, min, max, argmin or argmax");
    case Syntax::kCall:
      return CheckCall(scope, syntax);
    case Syntax::kComparison:
      return CheckComparison(scope, syntax);
    case Syntax::kAttribute: {
      ASSIGN_OR_RETURN(const Operand array, CheckOperand(scope, syntax.children[0]));
      return ApplyAttribute(scope, array, syntax.token);
    }
    default:
      break;
  }
  if (syntax.token == "@") {
    ASSIGN_OR_RETURN(const Operand a, CheckOperand(scope, syntax.children[0]));
    ASSIGN_OR_RETURN(const Operand b, CheckOperand(scope, syntax.children[1]));
    return ApplyProduct(scope, a, b);
  }
  ASSIGN_OR_RETURN(const std::vector<Operand> args, CheckChildren(scope, syntax));
  if (syntax.kind == Syntax::kUnary) return ApplyUnary(scope, syntax.token, args[0]);
  if (syntax.kind == Syntax::kBinary) {
    WarnOfCaret(scope, syntax, args[0], args[1]);
    return ApplyBinary(scope, syntax.token, args[0], args[1]);
  }
  if (syntax.kind == Syntax::kConditional)
    return ApplyConditional(scope, args[1], args[0], args[2]);
  return ApplySubscript(scope, args[0], {args.begin() + 1, args.end()});
}

absl::StatusOr<Operand> CheckOperand(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(Operand operand, Dispatch(scope, syntax));
  if (operand.expr && operand.expr->size > kMaxExpressionSize) {
    return Invalid("the expression has more than the limit of ", kMaxExpressionSize,
                   " operations; split it");
  }
  if (!operand.shape.empty()) operand.strength = Strength::kArray;
  operand.text = syntax.text;
  return operand;
}

}  // namespace

absl::Status DotIsNoMatrixProduct() {
  return Invalid(
      "dot is no matrix product; write a @ b for that, or sum(a * b) for the sum over all "
      "elements");
}

absl::StatusOr<Operand> CheckExpression(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(Operand operand, CheckOperand(scope, syntax));
  if (!operand.expr) {
    return Invalid(Quoted(syntax.text),
                   " is a sparse matrix, which only @, diag and its attributes can use");
  }
  return operand;
}

absl::StatusOr<Operand> CheckScalar(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(Operand operand, CheckExpression(scope, syntax));
  if (!operand.shape.empty()) {
    return Invalid("shape mismatch: a scalar is needed, but ", Quoted(syntax.text), " is ",
                   scope.Describe(operand.shape), "; index it, or reduce it with sum, max or norm");
  }
  return operand;
}

absl::StatusOr<ExprPtr> CheckInteger(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(const Operand operand, CheckScalar(scope, syntax));
  if (operand.literal && operand.literal->whole && operand.type() != Type::kI64)
    return Invalid(Quoted(syntax.text), " does not fit I64");
  if (IsFloat(operand.type())) {
    return Invalid("an integer is needed, but ", Quoted(syntax.text), " is ",
                   NameOf(operand.type()), "; use // or i64()");
  }
  return Convert(scope, operand.expr, Type::kI64);
}

absl::StatusOr<CountedRange> CheckRange(Scope& scope, const Syntax& call, std::string_view function,
                                        const std::function<ExprPtr(const ExprPtr&)>& pin) {
  const size_t count = call.children.size();
  if (call.kind != Syntax::kCall || call.token != function || count < 1 || count > 3) {
    return Invalid("expected ", function, "(...) with 1 to 3 arguments, but found ",
                   Quoted(call.text));
  }
  std::vector<ExprPtr> args;
  if (count == 1) args.push_back(Integer(0));
  for (const Syntax& child : call.children) {
    ASSIGN_OR_RETURN(args.emplace_back(), CheckInteger(scope, child));
    if (pin && !IsHostInteger(args.back())) args.back() = pin(args.back());
  }
  const ExprPtr k = Variable(scope.NewVariable());
  if (count < 3 || IsInteger(args[2], 1)) {
    // Over the length of an array, it can share that array's loop and needs no bounds checks.
    const int dim =
        IsInteger(args[0], 0) && IsHostInteger(args[1]) ? scope.FindDim(args[1]) : kNone;
    return CountedRange{dim == kNone ? Range{k->id, args[0], args[1]} : Over(k->id, dim), k};
  }
  if (IsInteger(args[2], 0)) scope.Warn("the step of a range is 0");
  const ExprPtr steps = Call("Steps", Type::kI64, args, scope.NewSite("the step of a range is 0"));
  return CountedRange{
      {k->id, Integer(0), steps},
      Call("Add", Type::kI64, {args[0], Call("Multiply", Type::kI64, {k, args[2]})})};
}

}  // namespace reprise
