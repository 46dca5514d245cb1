#include "server/compiler/check/segments.h"

#include "absl/strings/ascii.h"
#include "server/compiler/check/arithmetic.h"
#include "server/compiler/check/arrays.h"
#include "server/compiler/check/expressions.h"
#include "server/compiler/check/statements.h"
#include "server/compiler/ir/host_eval.h"

namespace reprise {
namespace {

absl::StatusOr<Operand> Vector(Scope& scope, std::string_view field, std::string_view name,
                               bool written) {
  ASSIGN_OR_RETURN(Operand array, CheckNamedArray(scope, field, name, written));
  if (array.shape.size() != 1)
    return Invalid(field, " ", Quoted(name), " must have one axis, but is ",
                   scope.Describe(array.shape));
  return array;
}

// `op` of input[k] over `range`, in a type that the output can take.
absl::StatusOr<ExprPtr> Combine(Scope& scope, v1::Op op, const Operand& input, Operand& output,
                                const Range& range) {
  if (!v1::Op_IsValid(op)) return Invalid("there is no op number ", static_cast<int>(op));
  const bool counts = op == v1::SUM && input.type() == Type::kBool;
  RETURN_IF_ERROR(PrepareStore(scope, output, counts ? Type::kI64 : input.type(), input.strength));
  ExprPtr term = At(input.expr, {Variable(range.variable)});
  // The identity is then the output's own.
  if (op != v1::SUM) term = Convert(scope, term, output.type());
  return ApplyReducer(scope, absl::AsciiStrToLower(v1::Op_Name(op)), {range}, term);
}

}  // namespace

absl::StatusOr<Compute> CheckScan(Scope& scope, const v1::Scan& scan) {
  ASSIGN_OR_RETURN(const Operand input, Vector(scope, "input", scan.input(), false));
  ASSIGN_OR_RETURN(Operand output, Vector(scope, "output", scan.output(), true));
  RETURN_IF_ERROR(scope.RequireEqual(input.shape, input.text, output.shape, output.text));
  ASSIGN_OR_RETURN(const ExprPtr all,
                   Combine(scope, scan.op(), input, output, Over(0, input.shape[0])));
  const ExprPtr prefix = Leaf(Expr::kVariable, all->type, 1);
  return Compute{{{.kind = Statement::kScan,
                   .domain = all->ranges,
                   .target = output.expr,
                   .value = all->args[0],
                   .text = "scan of " + Excerpt(input.text),
                   .scan = {all->name, scan.exclusive(), Convert(scope, prefix, output.type())}}}};
}

absl::StatusOr<Compute> CheckSegmentedReduce(Scope& scope, const v1::SegmentedReduce& reduce) {
  ASSIGN_OR_RETURN(const Operand input, Vector(scope, "input", reduce.input(), false));
  ASSIGN_OR_RETURN(const Operand offsets, Vector(scope, "offsets", reduce.offsets(), false));
  ASSIGN_OR_RETURN(Operand output, Vector(scope, "output", reduce.output(), true));
  if (IsFloat(offsets.type()))
    return Invalid("offsets ", Quoted(offsets.text), " must be integers, not ",
                   NameOf(offsets.type()));
  const Dim segments = scope.program.dims[output.shape[0]];
  const int borders =
      scope.InternDim(Call("Add", Type::kI64, {segments.expr, Integer(1)}), segments.text + " + 1");
  RETURN_IF_ERROR(scope.RequireEqual(offsets.shape, offsets.text, {borders},
                                     absl::StrCat("one more than ", output.text)));

  const auto offset = [&](const ExprPtr& at) {
    return Convert(scope, At(offsets.expr, {at}), Type::kI64);
  };
  const Range range = {scope.NewVariable(), offset(Variable(0)),
                       offset(Call("Add", Type::kI64, {Variable(0), Integer(1)}))};
  ExprPtr valid = Truth(true);
  const auto require = [&](const ExprPtr& a, const ExprPtr& b, const std::string& what) {
    valid = And(valid, Call("RequireAtMost", Type::kBool, {a, b}, scope.NewSite(what)));
  };
  const std::string name = QuotedInSite(offsets.text);
  require(Integer(0), range.begin,
          absl::StrCat("the offsets ", name, " hold $1, which is negative"));
  require(range.begin, range.end, absl::StrCat("the offsets ", name, " fall from $0 to $1"));
  require(range.end, Leaf(Expr::kDim, Type::kI64, input.shape[0]),
          absl::StrCat("the offsets ", name, " reach $0, past the $1 elements of ",
                       QuotedInSite(input.text)));
  Segments shape = {offsets.expr->id, input.expr->id, nullptr};
  if (const auto& text = reduce.guarantees().max_segment_size(); !text.empty()) {
    const absl::StatusOr<Syntax> syntax = ParseExpression(text);
    const absl::StatusOr<ExprPtr> bound =
        syntax.ok() ? CheckInteger(scope, *syntax) : syntax.status();
    if (!bound.ok()) return Within("max_segment_size " + Excerpt(text), bound.status());
    require(Call("Subtract", Type::kI64, {range.end, range.begin}), *bound,
            "the guarantee max_segment_size = $1 is broken by a segment of $0 items");
    if (IsHostInteger(*bound)) shape.longest = *bound;
  }
  ASSIGN_OR_RETURN(const ExprPtr total, Combine(scope, reduce.op(), input, output, range));
  return Compute{
      {{.domain = Over(output.shape),
        .target = output.expr,
        .value = Select(valid, Convert(scope, total, output.type()), Constant(0.0, output.type())),
        .text = "segments of " + Excerpt(input.text),
        .segments = shape}}};
}

}  // namespace reprise
