#include "server/compiler/passes/element/long_folds.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/compiler/ir/element/scale.h"
#include "server/compiler/ir/limits.h"

namespace reprise {
namespace {

class Splitter {
 public:
  Splitter(Lowered& lowered, const Op& op, std::vector<Op>& out)
      : lowered_(lowered), op_(op), out_(out) {}

  ExprPtr Change(const ExprPtr& expr, const Reach& reach) {
    if (expr->kind == Expr::kSelect) {
      const ExprPtr condition = Change(expr->args[0], reach);
      const ExprPtr then = Change(expr->args[1], reach.Within(lowered_, *expr, true, false));
      return Select(condition, then,
                    Change(expr->args[2], reach.Within(lowered_, *expr, false, false)));
    }
    if (!expr->reduces())
      return MapChildren(expr, [&](const ExprPtr& e) { return Change(e, reach); });
    const int parts = PartsFor(*expr);
    return parts != kNone && reach.AllowsAhead(lowered_, op_.domain, expr)
               ? Split(*expr, parts, reach)
               : expr;
  }

 private:
  // The dim that counts them, or kNone.
  int PartsFor(const Expr& fold) const {
    const Range& range = fold.ranges[0];
    if (fold.kind != Expr::kReduce || TraitsOf(fold.reducer).gives_position ||
        !range.end->free.empty() ||
        (BoundOf(range) == kNone && DimAcross(lowered_, range) == kNone))
      return kNone;
    const std::vector<int>& counts = lowered_.program->part_counts;
    if (lowered_.variant.tuning == Tuning::kAll) return op_.result % 2 == 0 ? counts[0] : kNone;
    const Scale& scale = lowered_.variant.scale;
    const double elements = std::max(1.0, ElementsOf(lowered_, op_.domain));
    double wanted = scale.threads > 1 && elements <= 1024 ? 4 * scale.threads : 1;
    double shortest = 1024;  // the terms of a part
    if (scale.gpu) {
      // A block shares terms that are neighbours in memory, and a thread of a product has 16
      // elements.
      const bool shared = CountStrided(fold, fold.ranges.back().variable) == 0;
      const double threads = FactorsOf(lowered_, op_.domain, fold) ? 0.25 : shared ? 512 : 1;
      wanted = scale.threads / 2.0 / (elements * threads);
      shortest = threads < 1 ? 48 : 16 * threads;
    }
    const double most = std::min(LengthOf(lowered_, range), TermsOf(lowered_, fold) / shortest);
    int best = kNone;
    for (const int dim : counts) {
      if (scale.lengths[dim] <= std::min(2 * wanted, most)) best = dim;
    }
    return best;
  }

  ExprPtr Split(const Expr& fold, int parts, const Reach& reach) {
    Shape shape = {parts};
    std::map<int, ExprPtr> moved;
    std::vector<ExprPtr> at = {Variable(fold.ranges[0].variable)};
    for (const Range& range : op_.domain) {
      shape.push_back(DimOf(range));
      moved[range.variable] = Variable(range.variable + 1);
      at.push_back(Variable(range.variable));
    }
    const auto apply = [](Function function, ExprPtr a, ExprPtr b) {
      return Call(function, Type::kI64, {std::move(a), std::move(b)});
    };
    const int64_t count = lowered_.variant.scale.lengths[parts];
    const ExprPtr end = reach.EndOf(fold.ranges[0]);
    const ExprPtr length =
        apply(Function::kQuotient, apply(Function::kAdd, end, Integer(count - 1)), Integer(count));
    const ExprPtr begin = apply(Function::kMultiply, Variable(0), length);
    Expr part = *Substitute(Make(fold), moved);
    part.ranges[0].begin = begin;
    part.ranges[0].end = apply(Function::kMinimum, apply(Function::kAdd, begin, length), end);

    const int array = lowered_.symbols.size();
    lowered_.symbols.push_back(
        {.name = "parts", .type = fold.type, .shape = shape, .hidden = true});
    out_.push_back({.kind = Op::kMap,
                    .domain = Over(shape),
                    .guard = op_.guard,
                    .value = Make(std::move(part)),
                    .target = Load(array, fold.type, Axes(shape.size())),
                    .result = static_cast<int>(lowered_.values.size()),
                    .node = op_.node,
                    .text = absl::StrCat("parts of ", op_.text)});
    lowered_.values.push_back({fold.type});
    return Reduce(fold.reducer, {Over(at[0]->id, parts)}, Load(array, fold.type, at));
  }

  Lowered& lowered_;
  const Op& op_;
  std::vector<Op>& out_;
};

}  // namespace

void AddPartCounts(SettledProgram& program) {
  for (int64_t count = 4; count <= 16384; count *= 4) {
    const int id = program.part_counts.emplace_back(program.dims.size());
    program.dims.push_back({.expr = Integer(count),
                            .text = absl::StrCat(count),
                            .representative = id,
                            .offset = count});
  }
}

void SplitLongFolds(Lowered& lowered) {
  for (LoweredBlock& basic_block : lowered.basic_blocks) {
    std::vector<Op> ops;
    for (Op& op : basic_block.ops) {
      const bool whole =
          std::ranges::all_of(op.domain, [](const Range& range) { return DimOf(range) != kNone; });
      if (whole && !op.domain.empty() && std::ssize(op.domain) < kMaxAxes && !op.alone() &&
          HasFolds(op.value))
        op.value = Splitter(lowered, op, ops).Change(op.value, {});
      ops.push_back(std::move(op));
    }
    basic_block.ops = std::move(ops);
  }
}

}  // namespace reprise
