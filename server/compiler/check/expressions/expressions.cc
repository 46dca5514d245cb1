#include "server/compiler/check/expressions/expressions.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>
#include <ranges>
#include <utility>

#include "server/base/suggest.h"
#include "server/compiler/check/expressions/arithmetic.h"
#include "server/compiler/check/expressions/arrays.h"
#include "server/compiler/check/expressions/hints.h"
#include "server/compiler/check/slips.h"

namespace reprise {
namespace {

constexpr std::array kCasts = {Type::kF32, Type::kF64, Type::kI32, Type::kI64,
                               Type::kU32, Type::kU64, Type::kU8};

// Each function that can be called, and the number of its arguments.
const std::vector<std::pair<std::string, size_t>>& Callables() {
  static const auto kAll = [] {
    std::vector<std::pair<std::string, size_t>> all;
    const auto add_functions = [&](int arity) {
      for (const FunctionTraits& traits : AllFunctions()) {
        if (traits.arity == arity && !traits.spelling.empty() && !traits.is_operator())
          all.emplace_back(traits.spelling, arity);
      }
    };
    add_functions(1);
    for (Type type : kCasts) all.emplace_back(CodeNameOf(type), 1);
    for (const ReducerTraits& traits : AllReducers()) all.emplace_back(traits.spelling, 1);
    add_functions(2);
    all.insert(all.end(), {{"dot", 2}, {"diag", 1}, {"converged", 1}});
    return all;
  }();
  return kAll;
}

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
  if (name == "True" || name == "False") return Operand{arrays::Truth(name == "True")};
  if (name == "iteration") {
    if (scope.iteration == kNone) return Invalid("\"iteration\" is used outside a loop");
    return Operand{Whole(scope, scope.iteration).value};
  }
  return Invalid(Quoted(name), " is read before it is assigned", HintForValue(scope, name));
}

absl::StatusOr<Operand> CheckGenerator(Scope& scope, Reducer reducer, const Syntax& generator) {
  ASSIGN_OR_RETURN(const CountedRange counted, CheckRange(scope, generator.children[1], "range"));
  const std::string name(generator.token);
  auto hidden = scope.locals.extract(name);
  scope.locals[name] = counted.Name();
  ASSIGN_OR_RETURN(const Operand term, CheckScalar(scope, generator.children[0]));
  scope.locals.erase(name);
  scope.locals.insert(std::move(hidden));
  const bool gives_position = TraitsOf(reducer).gives_position;
  const ArrayPtr terms = TermFor(reducer, term.value);
  const ArrayPtr result = ResultOf(scope, reducer,
                                   arrays::Make({op::Fold{reducer, counted.variable},
                                                 gives_position ? Type::kI64 : terms->type,
                                                 {},
                                                 {counted.begin, counted.end, terms}}));
  return FirmOperand(gives_position ? counted.ValueAt(result) : result);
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
absl::Status RefuseDotOfMatrices(const Shape& a, const Shape& b) {
  if (a.empty() || b.empty() || a.size() + b.size() == 2 || (a == b && a.back() != b.end()[-2]))
    return absl::OkStatus();
  return DotIsNoMatrixProduct();
}

absl::StatusOr<Operand> CheckCall(Scope& scope, const Syntax& call) {
  const std::string_view name = call.token;
  if (scope.Find(name) || scope.locals.contains(name)) {
    return Invalid(Quoted(name), " is one of the graph's own names, so it cannot be called");
  }
  const auto known =
      std::ranges::find_if(Callables(), [&](const auto& one) { return one.first == name; });
  if (known == Callables().end()) {
    const auto names = std::views::keys(Callables());
    return Invalid("there is no function ", Quoted(name),
                   HintForFunction(name, {names.begin(), names.end()}));
  }
  const size_t wanted = known->second;
  if (call.children.size() != wanted) {
    return Invalid(
        name, " takes ", wanted, wanted == 1 ? " argument" : " arguments", ", not ",
        call.children.size(),
        name == "min" || name == "max" ? absl::StrCat(" (did you mean \"", name, "imum\"?)") : "");
  }
  const Syntax& first = call.children[0];
  if (name == "converged") return CheckConverged(scope, first);
  const std::optional<Reducer> reducer = FindReducer(name);
  if (reducer && reducer != Reducer::kNorm && first.kind == Syntax::kGenerator)
    return CheckGenerator(scope, *reducer, first);
  if (name == "diag") {
    ASSIGN_OR_RETURN(const Operand matrix, CheckOperand(scope, first));
    return ApplyDiagonal(scope, matrix);
  }
  ASSIGN_OR_RETURN(const std::vector<Operand> args, CheckChildren(scope, call));
  if (name == "dot") {
    RETURN_IF_ERROR(RefuseDotOfMatrices(args[0].shape(), args[1].shape()));
    return ApplyDot(scope, args[0], args[1]);
  }
  if (reducer) return ApplyReduction(scope, *reducer, args[0]);
  if (const std::optional<Function> function = FindFunction(name, wanted)) {
    return wanted == 2 ? ApplyBinary(scope, *function, args[0], args[1])
                       : ApplyUnary(scope, *function, args[0]);
  }
  return ApplyCast(scope, *std::ranges::find(kCasts, name, CodeNameOf), args[0]);
}

absl::StatusOr<Operand> CheckComparison(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(const std::vector<Operand> operands, CheckChildren(scope, syntax));
  Operand all{arrays::Truth(true)};
  for (size_t k = 0; k < syntax.operators.size(); ++k) {
    ASSIGN_OR_RETURN(const Operand one, ApplyBinary(scope, *FindFunction(syntax.operators[k], 2),
                                                    operands[k], operands[k + 1]));
    ASSIGN_OR_RETURN(all, ApplyAnd(scope, all, one));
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
  if (syntax.kind == Syntax::kUnary) {
    if (syntax.token == "+") return ApplyPlus(args[0]);
    return ApplyUnary(scope, *FindFunction(syntax.token, 1), args[0]);
  }
  if (syntax.kind == Syntax::kBinary) {
    if (syntax.token == "and") return ApplyAnd(scope, args[0], args[1]);
    if (syntax.token == "or") return ApplyOr(scope, args[0], args[1]);
    WarnOfCaret(scope, syntax, args[0], args[1]);
    return ApplyBinary(scope, *FindFunction(syntax.token, 2), args[0], args[1]);
  }
  if (syntax.kind == Syntax::kConditional)
    return ApplyConditional(scope, args[1], args[0], args[2]);
  return ApplySubscript(scope, args[0], {args.begin() + 1, args.end()});
}

absl::StatusOr<Operand> CheckOperand(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(Operand operand, Dispatch(scope, syntax));
  if (operand.value->size > kMaxExpressionSize) {
    return Invalid("the expression has more than the limit of ", kMaxExpressionSize,
                   " operations; split it");
  }
  if (!operand.shape().empty()) operand.strength = Strength::kArray;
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
  if (operand.sparse()) {
    return Invalid(Quoted(syntax.text),
                   " is a sparse matrix, which only @, diag and its attributes can use");
  }
  return operand;
}

absl::StatusOr<Operand> CheckScalar(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(Operand operand, CheckExpression(scope, syntax));
  if (!operand.shape().empty()) {
    return Invalid("shape mismatch: a scalar is needed, but ", Quoted(syntax.text), " is ",
                   scope.Describe(operand.shape()),
                   "; index it, or reduce it with sum, max or norm");
  }
  return operand;
}

absl::StatusOr<ArrayPtr> CheckInteger(Scope& scope, const Syntax& syntax) {
  ASSIGN_OR_RETURN(const Operand operand, CheckScalar(scope, syntax));
  if (operand.literal && operand.literal->whole && operand.type() != Type::kI64)
    return Invalid(Quoted(syntax.text), " does not fit I64");
  if (IsFloat(operand.type())) {
    return Invalid("an integer is needed, but ", Quoted(syntax.text), " is ",
                   NameOf(operand.type()), "; use // or i64()");
  }
  return Convert(scope, operand.value, Type::kI64);
}

absl::StatusOr<CountedRange> CheckRange(Scope& scope, const Syntax& call, std::string_view function,
                                        const ArrayChange& pin) {
  const size_t count = call.children.size();
  if (call.kind != Syntax::kCall || call.token != function || count < 1 || count > 3) {
    return Invalid("expected ", function, "(...) with 1 to 3 arguments, but found ",
                   Quoted(call.text));
  }
  std::vector<ArrayPtr> args;
  if (count == 1) args.push_back(arrays::Integer(0));
  for (const Syntax& child : call.children) {
    ASSIGN_OR_RETURN(args.emplace_back(), CheckInteger(scope, child));
    if (pin && !scope.HostInteger(args.back())) args.back() = pin(args.back());
  }
  const int variable = scope.NewVariable();
  if (count < 3 || IntegerIn(*args[2]) == 1) {
    // Over the length of an array, it can share that array's loop and needs no bounds checks.
    const ExprPtr length = IntegerIn(*args[0]) == 0 ? scope.HostInteger(args[1]) : nullptr;
    const int dim = length ? scope.FindDim(length) : kNone;
    return CountedRange{variable, args[0], dim == kNone ? args[1] : arrays::Size(dim)};
  }
  if (IntegerIn(*args[2]) == 0) scope.Warn("the step of a range is 0");
  const ArrayPtr steps =
      arrays::Apply(Function::kSteps, Type::kI64, args, scope.NewSite("the step of a range is 0"));
  return CountedRange{variable, arrays::Integer(0), steps, args[0], args[2]};
}

ArrayPtr CountedRange::ValueAt(const ArrayPtr& position) const {
  if (!step) return position;
  return arrays::Apply(Function::kAdd, Type::kI64,
                       {first, arrays::Apply(Function::kMultiply, Type::kI64, {position, step})});
}

Function FunctionOfAssignment(const StatementSyntax& assignment) {
  return *FindFunction(assignment.token.substr(0, assignment.token.size() - 1), 2);
}

}  // namespace reprise
