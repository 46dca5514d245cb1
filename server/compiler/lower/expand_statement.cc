#include "server/compiler/lower/expand_statement.h"

#include <utility>
#include <variant>

#include "server/compiler/ir/host_eval.h"
#include "server/compiler/lower/expand.h"

namespace reprise {
namespace {

struct StepExpander {
  Expander& expander;

  ExprPtr operator()(const Steps& steps) const {
    Expr sequence = {.kind = Expr::kSequence};
    for (const Step& step : steps) sequence.args.push_back(std::visit(*this, step.what));
    return Make(std::move(sequence));
  }
  ExprPtr operator()(const step::Set& set) const {
    return Make({.kind = Expr::kSet,
                 .type = set.value->type,
                 .id = set.variable,
                 .args = {expander.Scalar(set.value)}});
  }
  ExprPtr operator()(const step::Store& store) const {
    return Make({.kind = Expr::kStore,
                 .args = {expander.Scalar(store.target), expander.Scalar(store.value)}});
  }
  ExprPtr operator()(const step::Accumulate& add) const {
    return Make({.kind = Expr::kAccumulate,
                 .site = add.site,
                 .function = add.function,
                 .args = {expander.Scalar(add.target), expander.Scalar(add.value)}});
  }
  ExprPtr operator()(const step::If& branch) const {
    return Make({.kind = Expr::kIf,
                 .args = {expander.Scalar(branch.condition), (*this)(branch.then),
                          (*this)(branch.otherwise)}});
  }
  ExprPtr operator()(const step::For& loop) const {
    const Range range = {loop.variable, expander.Scalar(loop.begin), expander.Scalar(loop.end)};
    return Make({.kind = Expr::kFor, .args = {(*this)(loop.body)}, .ranges = {range}});
  }
  ExprPtr operator()(const step::Break&) const { return Make({.kind = Expr::kBreak}); }
  ExprPtr operator()(const step::Jump& jump) const {
    return Make({.kind = Expr::kJump, .id = jump.label});
  }
  ExprPtr operator()(const step::Label& label) const {
    return Make({.kind = Expr::kLabel, .id = label.label});
  }
};

struct StatementExpander {
  Expander expander;

  Expanded operator()(const Update& update) {
    const std::vector<ExprPtr> at = Axes(update.target->rank());
    return {.domain = expander.Across(update.target->shape),
            .target = expander.Element(update.target, at),
            .value = expander.Element(update.value, at)};
  }

  Expanded operator()(const Scatter& scatter) {
    const Shape& shape = scatter.target->shape;
    Range items = expander.Across(0, shape[0]);
    for (size_t axis = 1; axis < shape.size(); ++axis)
      items.end =
          Call(Function::kMultiply, Type::kI64, {items.end, expander.SizeOfDim(shape[axis])});
    const std::vector<ExprPtr> at = expander.Unflatten(Variable(0), shape);
    return {.kind = Expanded::kBlock,
            .domain = {items},
            .value = Make({.kind = scatter.combine ? Expr::kAccumulate : Expr::kStore,
                           .function = scatter.combine.value_or(Function::kAdd),
                           .args = {expander.Element(scatter.target, at),
                                    expander.Element(scatter.value, at)}})};
  }

  Expanded operator()(const Scan& scan) {
    const Combining& how = scan.combining;
    const ExprPtr prefix = Leaf(Expr::kVariable, how.type, Prefixes::kVariable);
    return {.kind = Expanded::kScan,
            .domain = Over(scan.input->shape),
            .target = expander.Element(scan.target, Axes(1)),
            .value = Cast(expander.Element(scan.input, Axes(1)), how.type, how.term_site),
            .prefixes = {how.reducer, scan.exclusive,
                         Cast(prefix, scan.target->type, how.result_site)}};
  }

  Expanded operator()(const SegmentedReduce& reduce) {
    const auto offset = [&](const ExprPtr& at) {
      return Cast(expander.Element(reduce.offsets, {at}), Type::kI64, reduce.sites.too_large);
    };
    const Range range = {expander.NewVariable(), offset(Variable(0)),
                         offset(Call(Function::kAdd, Type::kI64, {Variable(0), Integer(1)}))};
    ExprPtr valid = Truth(true);
    const auto require = [&](const ExprPtr& a, const ExprPtr& b, int site) {
      valid = And(valid, Call(Function::kRequireAtMost, Type::kBool, {a, b}, site));
    };
    require(Integer(0), range.begin, reduce.sites.negative);
    require(range.begin, range.end, reduce.sites.falling);
    require(range.end, Over(0, reduce.input->shape[0]).end, reduce.sites.past_the_end);
    Segments segments = {SymbolUnder(*reduce.offsets), SymbolUnder(*reduce.input), nullptr};
    if (reduce.longest) {
      const ExprPtr longest = expander.Scalar(reduce.longest);
      require(Call(Function::kSubtract, Type::kI64, {range.end, range.begin}), longest,
              reduce.sites.too_long);
      if (IsHostInteger(longest)) segments.longest = longest;
    }
    const Combining& how = reduce.combining;
    const Type type = reduce.target->type;
    const ExprPtr term =
        Cast(expander.Element(reduce.input, {Variable(range.variable)}), how.type, how.term_site);
    const ExprPtr total = Cast(Reduce(how.reducer, {range}, term), type, how.result_site);
    return {.domain = Over(reduce.target->shape),
            .target = expander.Element(reduce.target, Axes(1)),
            .value = Select(valid, total, Constant(0.0, type)),
            .segments = segments};
  }

  Expanded operator()(const Parallel& block) {
    const Range items = {0, expander.Scalar(block.items.begin), expander.Scalar(block.items.end)};
    expander.Bind(block.items.variable, Variable(0));
    return {.kind = Expanded::kBlock,
            .domain = {items},
            .value = StepExpander{expander}(block.items.body)};
  }
};

}  // namespace

Expanded Expand(const Statement& statement, const std::vector<Symbol>& symbols,
                const std::vector<Dim>& dims, int& variables) {
  return std::visit(StatementExpander{Expander(symbols, dims, variables)}, statement.what);
}

}  // namespace reprise
