#include "server/compiler/plan/segment_builder.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace reprise {
namespace {

bool IsVariable(const ExprPtr& expr, int id) {
  return expr->kind == Expr::kVariable && expr->id == id;
}

bool IsWhole(const ExprPtr& load, size_t rank) {
  return load->kind == Expr::kLoad && load->args.size() == rank &&
         std::ranges::all_of(std::views::iota(size_t{0}, rank),
                             [&](size_t k) { return IsVariable(load->args[k], k); });
}

// Whether one element's `value` may read what another element stores to `target`.
bool ReadsOthers(const ExprPtr& value, const ExprPtr& target, int rank) {
  bool found = false;
  Visit(value, [&](const ExprPtr& load) {
    if (load->kind != Expr::kLoad || load->id != target->id) return;
    for (int axis = 0; axis < rank; ++axis) {
      found |= std::ranges::none_of(std::views::iota(size_t{0}, load->args.size()), [&](size_t k) {
        return IsVariable(load->args[k], axis) && IsVariable(target->args[k], axis);
      });
    }
  });
  return found;
}

ExprPtr Redirect(const ExprPtr& expr, int from, int to) {
  ExprPtr changed =
      MapChildren(expr, [&](const ExprPtr& child) { return Redirect(child, from, to); });
  return expr->kind == Expr::kLoad && expr->id == from ? Load(to, expr->type, changed->args)
                                                       : changed;
}

}  // namespace

SegmentBuilder::SegmentBuilder(Plan& plan) : plan_(plan), variables_(plan.program->variables) {
  plan_.segments.emplace_back().after.emplace_back();
}

Exit& SegmentBuilder::Close() {
  scalars_.clear();
  copies_.clear();
  symbols_used_.clear();
  plan_.segments.emplace_back().after.emplace_back();
  Exit& exit = plan_.segments[index() - 1].exit;
  exit.next = index();
  return exit;
}

bool SegmentBuilder::full() const {
  return plan_.segments.back().ops.size() >= 96 || symbols_used_.size() >= 128;
}

int SegmentBuilder::StartGroup(std::vector<int> after) {
  plan_.segments.back().after.push_back(std::move(after));
  return plan_.segments.back().after.size() - 1;
}

int SegmentBuilder::NewTemporary(std::string name, Type type, Shape shape) {
  plan_.symbols.push_back({.name = std::move(name), .type = type, .shape = std::move(shape)});
  return plan_.symbols.size() - 1;
}

ExprPtr SegmentBuilder::Push(Op op, Type type) {
  op.result = plan_.values.size();
  op.group = plan_.segments.back().after.size() - 1;
  op.text = text_;
  plan_.values.push_back({type});
  return Leaf(Expr::kValue, type, plan_.segments.back().ops.emplace_back(std::move(op)).result);
}

ExprPtr SegmentBuilder::Step(const ExprPtr& lowered) {
  return lowered->args.empty() ? lowered : Push({.value = lowered}, lowered->type);
}

ExprPtr SegmentBuilder::Current(int symbol) {
  ExprPtr& value = scalars_[symbol];
  if (!value) {
    value = Leaf(Expr::kValue, plan_.symbols[symbol].type, plan_.values.size());
    plan_.values.push_back({value->type, symbol});
  }
  return value;
}

ExprPtr SegmentBuilder::Evaluate(const ExprPtr& expr, std::string text, const ExprPtr& condition) {
  text_ = std::move(text);
  return RewriteIn({.condition = condition}, expr);
}

void SegmentBuilder::Add(const Statement& statement) {
  text_ = statement.text;
  const std::vector<int> written = WrittenBy(statement);
  if (statement.target && statement.target->kind == Expr::kScalar) {
    const ExprPtr value = Step(Rewrite(statement.value));
    symbols_used_.insert(written[0]);
    plan_.segments.back().exit.commits[written[0]] = scalars_[written[0]] = value;
    return;
  }
  std::vector<Range> domain = statement.domain;
  for (Range& range : domain) range = {range.variable, Rewrite(range.begin), Rewrite(range.end)};
  if (statement.kind == Statement::kBlock) block_writes_ = written;
  const ExprPtr value = RewriteIn({.ranges = domain}, statement.value);
  block_writes_.reset();
  ExprPtr target = statement.target ? RewriteIn({.ranges = domain}, statement.target) : nullptr;

  if (statement.kind == Statement::kBlock) {
    Push({.kind = Op::kBlock, .domain = domain, .value = value}, value->type);
  } else if (statement.kind == Statement::kScan) {
    const int totals =
        Push({.kind = Op::kTotals, .domain = domain, .value = value, .scan = statement.scan},
             value->type)
            ->id;
    Push({.kind = Op::kScan,
          .domain = domain,
          .value = value,
          .target = target,
          .scan = statement.scan,
          .totals = totals},
         value->type);
  } else {
    frames_.push_back({.ranges = domain});
    target = MapChildren(target, [this](const ExprPtr& index) { return PinSubscript(index); });
    frames_.pop_back();
    AddMap(statement, target, value);
  }

  for (int symbol : written)
    std::erase_if(copies_,
                  [&](const auto& copy) { return copy.first == symbol || copy.second == symbol; });
  const auto same_size = [&](int a, int b) {
    return plan_.program->dims[a].group == plan_.program->dims[b].group;
  };
  if (statement.kind == Statement::kAssign && IsWhole(target, domain.size()) &&
      IsWhole(value, domain.size()) && value->id != target->id &&
      std::ranges::equal(plan_.symbols[target->id].shape, plan_.symbols[value->id].shape,
                         same_size)) {
    copies_[value->id] = target->id;
  }
}

// A subscript may read the array that is being stored to, so it is read before any element is.
ExprPtr SegmentBuilder::PinSubscript(const ExprPtr& index) {
  bool reads = false;
  Visit(index, [&](const ExprPtr& e) { reads |= e->kind == Expr::kLoad; });
  if (!reads) return index;
  const ExprPtr reached = Reached(frames_.size());
  return MapChildren(
      index, [&](const ExprPtr& position) { return Step(Select(reached, position, Integer(0))); });
}

void SegmentBuilder::AddMap(const Statement& statement, const ExprPtr& target, ExprPtr value) {
  const int rank = statement.domain.size();
  Op op{.kind = Op::kMap,
        .domain = statement.domain,
        .value = std::move(value),
        .target = target,
        .segments = statement.segments};
  const Type type = target->type;
  if (ReadsOthers(op.value, target, rank)) {
    if (const auto copy = copies_.find(target->id); copy != copies_.end() && !op.segments) {
      op.value = Redirect(op.value, target->id, copy->second);
    } else {
      Shape shape(rank);
      std::ranges::transform(op.domain, shape.begin(), DimOf);
      const ExprPtr held = Load(NewTemporary("new " + plan_.symbols[target->id].name, type, shape),
                                type, Axes(rank));
      op.target = held;
      Push(std::move(op), type);
      op = {.kind = Op::kMap, .domain = statement.domain, .value = held, .target = target};
    }
  }
  Push(std::move(op), type);
}

ExprPtr SegmentBuilder::RewriteIn(Frame frame, const ExprPtr& expr) {
  frames_.push_back(std::move(frame));
  ExprPtr result = Rewrite(expr);
  frames_.pop_back();
  return result;
}

ExprPtr SegmentBuilder::Rewrite(const ExprPtr& expr) {
  if (expr->kind == Expr::kHost || expr->kind == Expr::kLoad || expr->kind == Expr::kScalar)
    symbols_used_.insert(expr->id);
  switch (expr->kind) {
    case Expr::kScalar:
      return Current(expr->id);
    case Expr::kIndex:
      return RewriteIndex(expr);
    case Expr::kReduce:
      return RewriteReduce(expr);
    case Expr::kStored:
      return RewriteStored(expr);
    case Expr::kIf: {
      const ExprPtr condition = Rewrite(expr->args[0]);
      const ExprPtr then = RewriteIn({}, expr->args[1]);
      return Make({.kind = Expr::kIf, .args = {condition, then, RewriteIn({}, expr->args[2])}});
    }
    case Expr::kFor: {
      Expr loop = *expr;
      loop.ranges[0].begin = Rewrite(loop.ranges[0].begin);
      loop.ranges[0].end = Rewrite(loop.ranges[0].end);
      loop.args[0] = RewriteIn({.ranges = loop.ranges}, loop.args[0]);
      return Make(std::move(loop));
    }
    case Expr::kSelect: {
      const ExprPtr condition = Rewrite(expr->args[0]);
      const ExprPtr then = RewriteIn({.condition = condition}, expr->args[1]);
      return Select(condition, then,
                    RewriteIn({.condition = Call("Not", Type::kBool, {condition})}, expr->args[2]));
    }
    default:
      return MapChildren(expr, [this](const ExprPtr& child) { return Rewrite(child); });
  }
}

ExprPtr SegmentBuilder::RewriteIndex(const ExprPtr& index) {
  ExprPtr checked = MapChildren(index, [this](const ExprPtr& child) { return Rewrite(child); });
  const ExprPtr& position = checked->args[0];
  const std::vector<Dim>& dims = plan_.program->dims;
  for (const Frame& frame : frames_) {
    for (const Range& range : frame.ranges) {
      if (IsVariable(position, range.variable) && DimOf(range) != kNone &&
          dims[DimOf(range)].group == dims[index->id].group) {
        return position;
      }
    }
  }
  return checked;
}

ExprPtr SegmentBuilder::RewriteReduce(const ExprPtr& reduce) {
  std::vector<Range> ranges = reduce->ranges;
  for (Range& range : ranges) range = {range.variable, Rewrite(range.begin), Rewrite(range.end)};
  ExprPtr lowered =
      Reduce(reduce->name, ranges, RewriteIn({.ranges = ranges}, reduce->args[0]), reduce->id);
  bool hoist = lowered->free.empty();
  if (hoist && block_writes_) {
    // Whether an item gets past an `if`, and what it has stored, is known only inside the block.
    hoist = frames_.size() == 1 || !NeedsGuard(lowered, frames_.size());
    Visit(lowered, [&](const ExprPtr& e) {
      hoist &= e->kind != Expr::kLoad || std::ranges::count(*block_writes_, e->id) == 0;
    });
  }
  return hoist ? Hoist(lowered, frames_.size()) : lowered;
}

ExprPtr SegmentBuilder::RewriteStored(const ExprPtr& stored) {
  if (block_writes_) return Rewrite(At(stored->source, stored->args));
  // The axis variables may be in use by the frames around it.
  std::vector<Range> ranges;
  std::vector<ExprPtr> fresh;
  std::map<int, ExprPtr> axes;
  for (int dim : stored->shape) {
    ranges.push_back(Over(variables_, dim));
    axes[variables_] = Variable(fresh.size());
    fresh.push_back(Variable(variables_++));
  }
  const ExprPtr value = Substitute(RewriteIn({.ranges = ranges}, At(stored->source, fresh)), axes);
  const int held = NewTemporary("operand of @", value->type, stored->shape);
  Push({.kind = Op::kMap,
        .domain = Over(stored->shape),
        .guard = GuardFor(value, frames_.size()),
        .value = value,
        .target = Load(held, value->type, Axes(ranges.size()))},
       value->type);
  return Rewrite(Load(held, value->type, stored->args));
}

ExprPtr SegmentBuilder::Hoist(const ExprPtr& reduce, size_t depth) {
  Op op{.kind = Op::kReduce,
        .domain = reduce->ranges,
        .guard = GuardFor(reduce, depth),
        .reducer = reduce->name};
  std::map<int, ExprPtr> axes;
  for (Range& range : op.domain) {
    const int axis = axes.size();
    axes[std::exchange(range.variable, axis)] = Variable(axis);
  }
  op.value = Substitute(reduce->args[0], axes);
  return Push(std::move(op), reduce->type);
}

bool SegmentBuilder::NeedsGuard(const ExprPtr& hoisted, size_t depth) const {
  bool needed = hoisted->effects;
  // Under an explicit test of an index, loads have no checks of their own.
  for (const Frame& frame : frames_ | std::views::take(depth)) {
    if (frame.condition)
      Visit(frame.condition, [&](const ExprPtr& e) { needed |= e->name == "InRange"; });
  }
  return needed;
}

ExprPtr SegmentBuilder::GuardFor(const ExprPtr& hoisted, size_t depth) {
  if (!NeedsGuard(hoisted, depth)) return nullptr;
  ExprPtr reached = Reached(depth);
  return IsInteger(reached, 1) ? nullptr : reached;
}

ExprPtr SegmentBuilder::Reached(size_t depth) {
  if (depth == 0) return Truth(true);
  if (frames_[depth - 1].reached) return frames_[depth - 1].reached;
  ExprPtr reached = Truth(true);
  for (size_t k = depth; k-- > 0;) {
    const Frame frame = frames_[k];
    if (frame.condition) reached = And(frame.condition, reached);
    if (std::ranges::any_of(frame.ranges,
                            [&](const Range& r) { return Uses(reached, r.variable); })) {
      reached = Reduce("Max", frame.ranges, reached);
      if (reached->free.empty()) reached = Hoist(reached, k);
      continue;
    }
    for (const Range& range : frame.ranges)
      reached = And(Call("Less", Type::kBool, {range.begin, range.end}), reached);
  }
  return frames_[depth - 1].reached = Step(reached);
}

}  // namespace reprise
