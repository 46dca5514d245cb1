#include "server/compiler/ir/element/scale.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "server/compiler/ir/element/row_sums.h"

namespace reprise {
namespace {

constexpr double kUnknownLength = 256;

bool IsPlainIndex(const Tables& tables, const std::vector<Range>& ranges, const ExprPtr& index,
                  int dim) {
  if (index->kind == Expr::kConstant)
    return std::cmp_less(index->bits, tables.variant.scale.lengths[dim]);
  const auto range = std::ranges::find(ranges, index->id, &Range::variable);
  if (index->kind != Expr::kVariable || range == ranges.end()) return false;
  const int over = BoundOf(*range) != kNone ? BoundOf(*range) : DimAcross(tables, *range);
  return over != kNone && tables.program->SameDim(over, dim);
}

bool LoadsPlainly(const Tables& tables, std::vector<Range>& ranges, const ExprPtr& expr) {
  if (expr->kind == Expr::kLoad) {
    const Shape& shape = tables.symbols[expr->id].shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!IsPlainIndex(tables, ranges, expr->args[axis], shape[axis])) return false;
    }
    return true;
  }
  const auto plain = [&](const ExprPtr& part) { return LoadsPlainly(tables, ranges, part); };
  const auto is_bounded = [&](const Range& range) {
    return BoundOf(range) != kNone || DimAcross(tables, range) != kNone;
  };
  if (!std::ranges::all_of(expr->ranges, is_bounded)) return false;
  ranges.insert(ranges.begin(), expr->ranges.begin(), expr->ranges.end());
  const bool all = std::ranges::all_of(expr->args, plain);
  ranges.erase(ranges.begin(), ranges.begin() + std::ssize(expr->ranges));
  return all;
}

}  // namespace

int64_t RoughLength(int64_t length) {
  return length <= kLongestFixed
             ? length
             : std::max<int64_t>(std::bit_floor<uint64_t>(length), kLongestFixed + 1);
}

int DimAcross(const Tables& tables, const Range& range) {
  if (!IsInteger(range.begin, 0) || range.end->kind != Expr::kHost) return DimOf(range);
  const std::vector<Dim>& dims = tables.program->dims;
  const auto found = std::ranges::find_if(dims, [&](const Dim& dim) {
    return dim.expr->kind == Expr::kHost && dim.expr->id == range.end->id && !dim.length;
  });
  return found == dims.end() ? kNone : found - dims.begin();
}

std::optional<int> FixedLength(const Tables& tables, const Range& range) {
  const bool constant = range.begin->kind == Expr::kConstant && range.end->kind == Expr::kConstant;
  if (!constant && DimAcross(tables, range) == kNone) return std::nullopt;
  if (constant && !std::in_range<int32_t>(static_cast<int64_t>(range.begin->bits)))
    return std::nullopt;
  const double length = LengthOf(tables, range);
  return length >= 1 && length <= kLongestFixed ? std::optional<int>(length) : std::nullopt;
}

double LengthOf(const Tables& tables, const Range& range) {
  const int dim = BoundOf(range) != kNone ? BoundOf(range) : DimAcross(tables, range);
  if (dim != kNone) return tables.variant.scale.lengths[dim];
  if (range.begin->kind != Expr::kConstant || range.end->kind != Expr::kConstant)
    return kUnknownLength;
  const auto number = [](const ExprPtr& end) -> double { return static_cast<int64_t>(end->bits); };
  return std::max(0.0, number(range.end) - number(range.begin));
}

double ElementsOf(const Tables& tables, std::span<const Range> ranges) {
  double elements = 1;
  for (const Range& range : ranges) elements *= LengthOf(tables, range);
  return elements;
}

double MeanRowLength(const Tables& tables, int offsets) {
  const Symbol& matrix = tables.symbols[tables.symbols[offsets].matrix];
  return ElementsOf(tables, Over(tables.symbols[matrix.PartSymbol(Part::kValues)].shape)) /
         std::max<int64_t>(1, tables.variant.scale.lengths[RowsDim(tables, offsets)]);
}

double TermsOf(const Tables& tables, const Expr& fold) {
  return fold.kind == Expr::kRowSum ? MeanRowLength(tables, fold.id)
                                    : ElementsOf(tables, fold.ranges);
}

bool CanFail(const ExprPtr& expr) {
  bool found = false;
  if (expr->effects) Visit(expr, [&](const ExprPtr& e) { found |= e->site != kNone; });
  return found;
}

bool HasFolds(const ExprPtr& expr) {
  return expr->reduces() || std::ranges::any_of(expr->args, HasFolds);
}

bool IsSafeIn(const Tables& tables, std::vector<Range> ranges, const ExprPtr& expr) {
  return !CanFail(expr) && LoadsPlainly(tables, ranges, expr);
}

Reach Reach::Within(const Tables& tables, const Expr& select, bool then, bool uses_results) const {
  const ExprPtr& test = select.args[0];
  if (uses_results || HasFolds(test) || !IsSafeIn(tables, {}, test))
    return {std::max(kind, kByData), shared};
  if (!test->free.empty()) return {kByPosition, shared};
  const ExprPtr holds = then ? test : Call(Function::kNot, Type::kBool, {test});
  return {kind, shared ? And(shared, holds) : holds};
}

bool Reach::AllowsAhead(const Tables& tables, const std::vector<Range>& domain,
                        const ExprPtr& fold) const {
  if (kind == kAll && !shared) return !CanFail(fold);
  return kind != kByPosition && IsSafeIn(tables, domain, fold);
}

bool IsStrided(const Expr& load, int variable) {
  bool strided = false;
  for (size_t axis = 0; axis < load.args.size(); ++axis) {
    Visit(load.args[axis], [&](const ExprPtr& e) {
      strided |= Uses(e, variable) && (axis + 1 < load.args.size() || e->kind == Expr::kLoad);
    });
  }
  return strided;
}

int CountStrided(const Expr& fold, int variable) {
  int count = 0;
  Visit(fold.args[0], [&](const ExprPtr& e) {
    count +=
        e->kind == Expr::kLoad && Uses(e, fold.ranges.back().variable) && IsStrided(*e, variable);
  });
  return count;
}

std::optional<Factors> FactorsOf(const Tables& tables, std::span<const Range> domain,
                                 const Expr& fold) {
  constexpr double kShortestSide = 6;
  const int column = std::ssize(domain) - 1;
  const int row = column - 1;
  const ExprPtr& term = fold.args[0];
  if (row < 0 || fold.kind != Expr::kReduce || fold.reducer != Reducer::kSum ||
      fold.type != Type::kF64 || fold.ranges.size() != 1 || !term->Calls(Function::kMultiply) ||
      CanFail(term) || HasFolds(term))
    return std::nullopt;
  const Range& range = fold.ranges[0];
  for (const ExprPtr& end : {range.begin, range.end}) {
    if (Uses(end, row) || Uses(end, column) || CanFail(end) || HasFolds(end)) return std::nullopt;
  }
  for (const Range& side : {domain[row], domain[column], range}) {
    if (!Pays(tables, LengthOf(tables, side), kShortestSide)) return std::nullopt;
  }
  Factors factors = {term->args[0], term->args[1]};
  if (Uses(factors.left, column)) std::swap(factors.left, factors.right);
  if (!Uses(factors.left, row) || Uses(factors.left, column) || Uses(factors.right, row) ||
      !Uses(factors.right, column))
    return std::nullopt;
  return factors;
}

}  // namespace reprise
