#include "server/compiler/check/expressions/expressions.h"

#include <limits>
#include <numbers>

#include "server/compiler/check/expressions/arithmetic.h"
#include "server/compiler/check/expressions/arrays.h"
#include "server/compiler/check/expressions/calls.h"
#include "server/compiler/check/expressions/conversions.h"
#include "server/compiler/check/expressions/hints.h"
#include "server/compiler/check/foreign.h"
#include "server/compiler/check/slips.h"

namespace reprise {
namespace {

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
    RETURN_IF_ERROR(scope.RefuseComplex(name));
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
  RETURN_IF_ERROR(RefuseForeignName(scope, name));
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

}  // namespace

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

absl::StatusOr<std::vector<Operand>> CheckChildren(Scope& scope, const Syntax& syntax) {
  std::vector<Operand> operands;
  for (const Syntax& child : syntax.children) {
    ASSIGN_OR_RETURN(operands.emplace_back(), CheckExpression(scope, child));
  }
  return operands;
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

Function FunctionOfAssignment(const StatementSyntax& assignment) {
  return *FindFunction(assignment.token.substr(0, assignment.token.size() - 1), 2);
}

}  // namespace reprise
