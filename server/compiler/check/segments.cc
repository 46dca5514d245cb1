#include "server/compiler/check/segments.h"

#include "server/compiler/check/expressions/conversions.h"
#include "server/compiler/check/expressions/expressions.h"
#include "server/compiler/check/statements.h"

namespace reprise {
namespace {

absl::StatusOr<Operand> Vector(Scope& scope, std::string_view field, std::string_view name,
                               bool written) {
  ASSIGN_OR_RETURN(Operand array, CheckNamedArray(scope, field, name, written));
  if (array.shape().size() != 1)
    return Invalid(field, " ", Quoted(name), " must have one axis, but is ",
                   scope.Describe(array.shape()));
  return array;
}

// Also widens `output`, if it is a temporary.
absl::StatusOr<Combining> CheckCombining(Scope& scope, v1::Op op, const Operand& input,
                                         Operand& output) {
  if (!v1::Op_IsValid(op)) return Invalid("there is no op number ", static_cast<int>(op));
  const bool counts = op == v1::SUM && input.type() == Type::kBool;
  RETURN_IF_ERROR(PrepareStore(scope, output, counts ? Type::kI64 : input.type(), input.strength));
  if (op == v1::SUM) {
    const Type type = AccumulatorOf(input.type());
    return Combining{Reducer::kSum, type, kNone, SiteOfCast(scope, type, output.type())};
  }
  // The identity is then the output's own.
  return Combining{op == v1::MIN ? Reducer::kMin : Reducer::kMax, output.type(),
                   SiteOfCast(scope, input.type(), output.type())};
}

}  // namespace

absl::StatusOr<Compute> CheckScan(Scope& scope, const v1::Scan& scan) {
  ASSIGN_OR_RETURN(const Operand input, Vector(scope, "input", scan.input(), false));
  ASSIGN_OR_RETURN(Operand output, Vector(scope, "output", scan.output(), true));
  RETURN_IF_ERROR(scope.RequireEqual(input.shape(), input.text, output.shape(), output.text));
  ASSIGN_OR_RETURN(const Combining combining, CheckCombining(scope, scan.op(), input, output));
  return Compute{{{Scan{output.value, input.value, combining, scan.exclusive()},
                   "scan of " + Excerpt(input.text)}}};
}

absl::StatusOr<Compute> CheckSegmentedReduce(Scope& scope, const v1::SegmentedReduce& proto) {
  ASSIGN_OR_RETURN(const Operand input, Vector(scope, "input", proto.input(), false));
  ASSIGN_OR_RETURN(const Operand offsets, Vector(scope, "offsets", proto.offsets(), false));
  ASSIGN_OR_RETURN(Operand output, Vector(scope, "output", proto.output(), true));
  if (IsFloat(offsets.type()))
    return Invalid("offsets ", Quoted(offsets.text), " must be integers, not ",
                   NameOf(offsets.type()));
  const Dim segments = scope.program.dims[output.shape()[0]];
  const int borders = scope.InternDim(Call(Function::kAdd, Type::kI64, {segments.expr, Integer(1)}),
                                      segments.text + " + 1");
  RETURN_IF_ERROR(scope.RequireEqual(offsets.shape(), offsets.text, {borders},
                                     absl::StrCat("one more than ", output.text)));

  const std::string name = absl::StrCat("the offsets ", QuotedInSite(offsets.text));
  SegmentedReduce::Sites sites = {
      .too_large = SiteOfCast(scope, offsets.type(), Type::kI64),
      .negative = scope.NewSite(name + " hold $1, which is negative"),
      .falling = scope.NewSite(name + " fall from $0 to $1"),
      .past_the_end =
          scope.NewSite(name + " reach $0, past the $1 elements of " + QuotedInSite(input.text))};
  ArrayPtr longest;
  if (const auto& text = proto.guarantees().max_segment_size(); !text.empty()) {
    const absl::StatusOr<Syntax> syntax = ParseExpression(text);
    const absl::StatusOr<ArrayPtr> bound =
        syntax.ok() ? CheckInteger(scope, *syntax) : syntax.status();
    if (!bound.ok()) return Within("max_segment_size " + Excerpt(text), bound.status());
    longest = *bound;
    sites.too_long =
        scope.NewSite("the guarantee max_segment_size = $1 is broken by a segment of $0 items");
  }
  ASSIGN_OR_RETURN(const Combining combining, CheckCombining(scope, proto.op(), input, output));
  return Compute{
      {{SegmentedReduce{output.value, input.value, offsets.value, longest, combining, sites},
        "segments of " + Excerpt(input.text)}}};
}

}  // namespace reprise
