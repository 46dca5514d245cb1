#include "server/compiler/passes/element/short_folds.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "server/compiler/ir/element/scale.h"

namespace reprise {
namespace {

constexpr double kLeastUnrolledElements = 512;
// A longer one is vectorised, unless it is inside another or can fail.
constexpr int kLongestOutermost = 12;
// A longer one would not fit a thread's registers.
constexpr int kLongestOnGpu = 8;
constexpr int64_t kLargestUnrolled = 600;

std::optional<Function> CombinerOf(Reducer reducer) {
  switch (reducer) {
    case Reducer::kSum:
      return Function::kAdd;
    case Reducer::kProduct:
      return Function::kMultiply;
    case Reducer::kMin:
      return Function::kMinimum;
    case Reducer::kMax:
      return Function::kMaximum;
    default:
      return std::nullopt;
  }
}

// In short chains, which need not wait for each other.
ExprPtr Combined(Function combiner, std::span<const ExprPtr> terms) {
  if (terms.size() == 1) return terms[0];
  const size_t first = terms.size() > 5 ? terms.size() / 2 : terms.size() - 1;
  return Call(combiner, terms[0]->type,
              {Combined(combiner, terms.first(first)), Combined(combiner, terms.subspan(first))});
}

// `times` is how often `expr` is evaluated.
ExprPtr Unrolled(Lowered& lowered, const ExprPtr& expr, double times, bool nested) {
  if (!expr->reduces())
    return MapChildren(expr, [&](const ExprPtr& e) { return Unrolled(lowered, e, times, nested); });
  Expr fold = *expr;
  ExprPtr& term = fold.args[0];
  term = Unrolled(lowered, term, times * TermsOf(lowered, fold), true);
  const std::optional<Function> combiner = CombinerOf(fold.reducer);
  // When all is tuned, short ranges must be left for the other passes too.
  const int longest = lowered.variant.tuning == Tuning::kAll ? 3
                      : lowered.variant.scale.gpu            ? kLongestOnGpu
                      : nested || CanFail(term)              ? kLongestFixed
                                                             : kLongestOutermost;
  const bool wanted = fold.kind == Expr::kReduce && combiner && SizeOf(fold.type) >= 4 &&
                      Pays(lowered, times, kLeastUnrolledElements);
  while (wanted && !fold.ranges.empty() && !HasFolds(term)) {
    const Range range = fold.ranges.back();
    const std::optional<int> length = FixedLength(lowered, range);
    if (!length || *length > longest || *length * term->size > kLargestUnrolled) break;
    std::vector<ExprPtr> terms(*length);
    for (int k = 0; k < *length; ++k)
      terms[k] = Substitute(
          term, {{range.variable, Integer(static_cast<int64_t>(range.begin->bits) + k)}});
    if (fold.reducer == Reducer::kSum)
      terms[0] = Call(*combiner, fold.type, {Constant(int64_t{0}, fold.type), terms[0]});
    lowered.Fix(DimAcross(lowered, range));
    term = Combined(*combiner, terms);
    fold.ranges.pop_back();
  }
  return fold.ranges.empty() ? term : Make(std::move(fold));
}

}  // namespace

void UnrollShortFolds(Lowered& lowered) {
  for (LoweredBlock& basic_block : lowered.basic_blocks) {
    for (Op& op : basic_block.ops) {
      if (op.kind != Op::kStep && !op.alone() && op.value->size <= kLargestUnrolled &&
          HasFolds(op.value))
        op.value = Unrolled(lowered, op.value, ElementsOf(lowered, op.domain), false);
    }
  }
}

}  // namespace reprise
