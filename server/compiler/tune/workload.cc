#include "server/compiler/tune/workload.h"

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

constexpr double kMany = 1 << 20;

// About how often `range` runs `term`. Bounds that are not known are taken to be the length of an
// array that the variable indexes, or else many if a parameter may make them so, or else `unknown`.
double Trips(const Plan& plan, const Range& range, const std::vector<ExprPtr>& terms,
             const Sizes& sizes, double unknown) {
  if (DimOf(range) != kNone) return *sizes.dims[DimOf(range)];
  if (BoundOf(range) != kNone) return *sizes.dims[BoundOf(range)] / 2.0;
  if (IsInteger(range.end, INT64_MAX)) return unknown;  // a `while`
  const std::optional<int64_t> begin = EvaluateOnHost(range.begin, sizes.values);
  const std::optional<int64_t> end = EvaluateOnHost(range.end, sizes.values);
  if (begin && end) return std::max(0.0, static_cast<double>(*end) - static_cast<double>(*begin));
  double trips = INFINITY;
  for (const ExprPtr& term : terms) {
    Visit(term, [&](const ExprPtr& e) {
      for (size_t axis = 0; e->kind == Expr::kLoad && axis < e->args.size(); ++axis) {
        if (IsVariable(WithoutCheck(e->args[axis]), range.variable))
          trips = std::min<double>(trips, *sizes.dims[plan.symbols[e->id].shape[axis]]);
      }
    });
  }
  for (const ExprPtr& bound : {range.begin, range.end}) {
    Visit(bound, [&](const ExprPtr& e) {
      if (e->kind == Expr::kHost && !sizes.values[e->id]) unknown = std::max(unknown, kMany);
    });
  }
  return std::isinf(trips) ? unknown : trips;
}

double MeanRowLength(const Plan& plan, int offsets, const Sizes& sizes) {
  const Symbol& part = plan.symbols[offsets];
  const double nonzeros = *sizes.values[plan.symbols[part.matrix].nonzeros];
  return nonzeros / std::max<double>(1, sizes.Elements(part.shape) - 1);
}

class Counter {
 public:
  Counter(const Plan& plan, const Sizes& sizes, const std::vector<double>& lengths)
      : plan_(plan), sizes_(sizes), lengths_(lengths) {}

  // Of a reduction or a loop inside an element.
  double TripsOf(const Expr& loop, const Range& range) const {
    if (loop.kind == Expr::kRowSum) return MeanRowLength(plan_, loop.id, sizes_);
    if (loop.kind == Expr::kFor) return Trips(plan_, range, loop.args, sizes_, 16);
    // Bounds that differ per element usually split an array among the elements.
    double parts = 1;
    for (const int axis : range.begin->free)
      parts *= axis < std::ssize(lengths_) ? std::max(1.0, lengths_[axis]) : 1;
    return Trips(plan_, range, loop.args, sizes_, 8 * parts) / parts;
  }

  double StepsOf(const ExprPtr& expr) const {
    if (expr->args.empty()) return 0;
    const bool slow = expr->kind == Expr::kCall && TraitsOf(expr->function).effort == Effort::kSlow;
    double steps = expr->kind == Expr::kLoad ? 1 : slow ? 4 : 0.1;
    for (size_t k = 0; k < (expr->reduces() ? 1 : expr->args.size()); ++k)
      steps += StepsOf(expr->args[k]);
    for (const Range& range : expr->ranges) steps *= TripsOf(*expr, range);
    return steps;
  }

 private:
  const Plan& plan_;
  const Sizes& sizes_;
  const std::vector<double>& lengths_;  // of the axes
};

}  // namespace

Workload WorkloadOf(const Plan& plan, const FusedLoop& fused, const Sizes& sizes) {
  Workload work;
  std::vector<ExprPtr> values(fused.ops.size());
  std::ranges::transform(fused.ops, values.begin(), &Op::value);
  std::vector<double> lengths;
  for (const Range& range : fused.domain)
    work.elements *= lengths.emplace_back(Trips(plan, range, values, sizes, kMany));
  const auto* interior = std::get_if<Interior>(&fused.shape);
  work.share = interior != nullptr ? interior->rows : fused.pack;
  const Op& first = fused.ops[0];
  if (first.segments) {
    work.steps = work.trips =
        sizes.Elements(plan.symbols[first.segments->input].shape) / std::max(1.0, work.elements);
    return work;
  }
  const Counter counter(plan, sizes, lengths);
  for (const Op& op : fused.ops) work.steps += counter.StepsOf(op.value) + (op.target ? 1 : 0);
  if (first.kind == Op::kRepack) work.steps *= MeanRowLength(plan, first.rows, sizes);
  if (std::holds_alternative<Products>(fused.shape)) {
    // A tile's operands are loaded once for many terms.
    work.steps /= 8;
    work.share = 16;
    return work;
  }
  const int last = std::ssize(fused.domain) - 1;
  for (const ExprPtr& fold : fused.folds) {
    const Range& range = fold->ranges[0];
    const double trips = counter.TripsOf(*fold, range);
    if (trips <= work.trips) continue;
    work.trips = trips;
    work.contiguous = false;
    Visit(fold, [&](const ExprPtr& e) {
      work.contiguous |= e->kind == Expr::kLoad && Uses(e->args.back(), range.variable);
    });
    if (last >= 0 && !Uses(range.begin, last) && !Uses(range.end, last))
      work.contiguous &=
          CountStrided(*fold, fold->ranges.back().variable) <= CountStrided(*fold, last);
  }
  return work;
}

}  // namespace reprise
