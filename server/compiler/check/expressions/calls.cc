#include "server/compiler/check/expressions/calls.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "server/base/suggest.h"
#include "server/compiler/check/expressions/arithmetic.h"
#include "server/compiler/check/expressions/arrays.h"
#include "server/compiler/check/expressions/expressions.h"
#include "server/compiler/check/expressions/hints.h"
#include "server/compiler/check/expressions/ranges.h"
#include "server/compiler/check/foreign.h"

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

}  // namespace

absl::Status DotIsNoMatrixProduct() {
  return Invalid(
      "dot is no matrix product; write a @ b for that, or sum(a * b) for the sum over all "
      "elements");
}

absl::StatusOr<Operand> CheckCall(Scope& scope, const Syntax& call) {
  const std::string_view name = call.token;
  if (scope.Find(name) || scope.locals.contains(name)) {
    return Invalid(Quoted(name), " is one of the graph's own names, so it cannot be called");
  }
  RETURN_IF_ERROR(RefuseForeignName(scope, name));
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

}  // namespace reprise
