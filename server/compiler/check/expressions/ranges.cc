#include "server/compiler/check/expressions/ranges.h"

#include <vector>

#include "server/compiler/check/expressions/expressions.h"

namespace reprise {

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

}  // namespace reprise
