#include "server/compiler/check/races/item_trace.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "server/compiler/ir/host_eval.h"

namespace reprise {
namespace {

constexpr int64_t kStepsOfAnItem = 50'000;
// A difference of bounds beyond this comes from hashes, so it says nothing.
constexpr int64_t kLongestKnown = int64_t{1} << 60;
// Extents are multiples of every small number, and no two are near or in a simple ratio.
constexpr int64_t kExtentUnit = int64_t{5040} * 256;
constexpr std::array<int64_t, 8> kExtentFactors = {101, 163, 281, 419, 523, 677, 809, 947};
constexpr int64_t kLargestScalar = 1 << 25;
constexpr int kMostRowLengths = 3;
// How far an interior item is from the start of its row, and its row from the first.
constexpr int64_t kMargin = 37;

// The same in every process, so that a description's verdict is too.
Traced Mixed(Traced a, Traced b) {
  uint64_t bits = static_cast<uint64_t>(a.bits) * 0x9e3779b97f4a7c15 + b.bits + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
  return {static_cast<int64_t>(bits), Join(Join(a.origin, b.origin), Traced::kUnknown)};
}

// `function` is of the wrapping family.
int64_t Wrapped(Function function, uint64_t a, uint64_t b) {
  if (function == Function::kNegate) return 0 - a;
  return function == Function::kAdd ? a + b : function == Function::kSubtract ? a - b : a * b;
}

bool IsKnownLength(Traced begin, Traced end) {
  const int64_t length = Wrapped(Function::kSubtract, end.bits, begin.bits);
  const int64_t longest =
      Join(begin.origin, end.origin) == Traced::kExact ? kLongestKnown : int64_t{1} << 40;
  return -longest < length && length < longest;
}

Traced Called(const Expr& call, std::vector<Traced> args) {
  const Function function = call.function;
  const int64_t a = args.front().bits, b = args.back().bits;
  Traced::Origin origin = Traced::kExact;
  for (const Traced& arg : args) origin = Join(origin, arg.origin);
  if (function == Function::kSteps && args[2].origin == Traced::kExact && b != 0 &&
      std::in_range<int32_t>(b) && IsKnownLength(args[0], args[1])) {
    const int64_t length = Wrapped(Function::kSubtract, args[1].bits, a);
    return {(length + b - (b > 0 ? 1 : -1)) / b, origin};
  }
  if (!IsFloat(call.type) && origin != Traced::kExact &&
      TraitsOf(function).family == Family::kWrapping)
    return {Wrapped(function, a, b), origin};
  if (function == Function::kInRange) return {1};
  if (!IsFloat(call.type) && origin == Traced::kExact) {
    const std::optional<int64_t> result = ApplyToIntegers(function, a, b);
    if (result && Encode(*result, call.type)) return {*result};
  }
  if (function == Function::kAdd || function == Function::kMultiply)
    std::ranges::sort(args, {}, &Traced::bits);
  Traced result;
  for (const char letter : TraitsOf(function).name)
    result.bits = Wrapped(Function::kMultiply, result.bits + letter, 131) >> 8;
  for (const Traced& arg : args) result = Mixed(result, arg);
  return result;
}

Guard GuardOf(const ExprPtr& condition, Traced value, bool holds) {
  const bool measures = condition->kind == Expr::kCall &&
                        TraitsOf(condition->function).family == Family::kComparison &&
                        condition->function != Function::kEqual;
  const bool on_data = value.origin == Traced::kData;
  return {value.bits, holds, measures && on_data, on_data};
}

}  // namespace

ItemTracer::ItemTracer(const Program& program, const Range& items, const ExprPtr& body,
                       const std::set<int>& written, Trial trial, int64_t& steps)
    : program_(program),
      item_variable_(items.variable),
      body_(body),
      written_(written),
      trial_(trial),
      steps_(steps),
      item_steps_(kStepsOfAnItem) {
  begin_ = Evaluate(items.begin);
  end_ = Evaluate(items.end);
}

bool ItemTracer::Spans(int dim) {
  item_steps_ = kStepsOfAnItem;
  return begin_.bits == 0 && end_.bits == Evaluate(program_.dims[dim].expr).bits;
}

std::vector<int64_t> ItemTracer::Interior() const {
  std::vector<int64_t> items;
  int64_t length = 0;
  if (Join(begin_.origin, end_.origin) != Traced::kExact ||
      __builtin_sub_overflow(end_.bits, begin_.bits, &length))
    return items;
  const auto add_pair = [&](int64_t offset) {
    if (offset >= 0 && offset + 1 < length)
      items.insert(items.end(), {begin_.bits + offset, begin_.bits + offset + 1});
  };
  add_pair(length / 2 + (length > 4 * kMargin ? kMargin : 0));
  int rows_tried = 0;
  for (const int64_t row : row_lengths_ | std::views::reverse) {
    if (row <= kMargin || length % row != 0 || length / row <= kMargin + 1) continue;
    if (++rows_tried > kMostRowLengths) break;
    add_pair(kMargin * row + kMargin);
    add_pair((kMargin + 1) * row + kMargin);
  }
  return items;
}

void ItemTracer::Run(Traced item) {
  if (!done_.insert(item.bits).second) return;
  item_steps_ = kStepsOfAnItem;
  item_ = item.bits;
  variables_ = {{item_variable_, item}};
  guards_.clear();
  Execute(body_);
}

std::vector<Traced> ItemTracer::Sample(Traced begin, Traced end, int first, int last) {
  const int64_t length = IsKnownLength(begin, end)
                             ? Wrapped(Function::kSubtract, end.bits, begin.bits)
                             : kLongestKnown;
  std::vector<Traced> values;
  for (int64_t k = 0; k < std::min<int64_t>(first, length); ++k)
    values.push_back({Wrapped(Function::kAdd, begin.bits, k), begin.origin});
  for (int64_t k = length > first ? std::min<int64_t>(last, length - first) : 0; k > 0; --k)
    values.push_back({Wrapped(Function::kSubtract, end.bits, k), end.origin});
  return values;
}

bool ItemTracer::Spend(int64_t steps) {
  if (item_steps_ < 0 || steps_ < 0) return false;
  item_steps_ -= steps;
  steps_ -= steps;
  return true;
}

Traced ItemTracer::Fresh() { return Mixed({-1, Traced::kData}, {++fresh_}); }

Traced ItemTracer::Symbolic(int id) {
  const Symbol& symbol = program_.symbols[id];
  const bool is_extent = symbol.role == Symbol::kExtent || symbol.extent;
  if (const auto* value = std::get_if<int64_t>(&symbol.value);
      value && trial_ == kDefaults && symbol.role != Symbol::kExtent && (!is_extent || *value > 0))
    return {*value};
  if (is_extent) {
    const size_t rank = extents_.emplace(id, extents_.size()).first->second;
    if (rank < kExtentFactors.size()) {
      const int64_t extent =
          kExtentUnit *
          kExtentFactors[trial_ == kFalling ? kExtentFactors.size() - 1 - rank : rank];
      row_lengths_.insert(extent);
      return {extent};
    }
  }
  const int64_t offset = Mixed({-2}, {id}).bits & (kLargestScalar / 2 - 1);
  return {kLargestScalar * 3 / 4 + (trial_ == kFalling ? -offset : offset) / 2, Traced::kUnknown};
}

Traced ItemTracer::Evaluate(const ExprPtr& expr) {
  if (!Spend(1)) return Fresh();
  const Expr& e = *expr;
  switch (e.kind) {
    case Expr::kConstant: {
      const auto bits = static_cast<int64_t>(e.bits);
      const bool exact = !IsFloat(e.type) && (e.type != Type::kU64 || bits >= 0);
      return {bits, exact ? Traced::kExact : Traced::kUnknown};
    }
    case Expr::kHost:
    case Expr::kScalar:
      return Symbolic(e.id);
    case Expr::kDim:
      return Evaluate(program_.dims[e.id].expr);
    case Expr::kVariable:
      return variables_.contains(e.id) ? variables_[e.id] : Fresh();
    case Expr::kLoad:
      return Access(Touch::kRead, e);
    case Expr::kIndex:
      return Evaluate(e.args[0]);
    case Expr::kSelect:
      return Select(e);
    case Expr::kReduce:
    case Expr::kRowSum:
      return Fold(e, 0);
    case Expr::kCast: {
      const Traced value = Evaluate(e.args[0]);
      const bool same = !IsFloat(e.type) && !IsFloat(e.args[0]->type) &&
                        (value.origin != Traced::kExact || Encode(value.bits, e.type));
      return same ? value : Mixed({static_cast<int>(e.type)}, value);
    }
    default:
      break;
  }
  std::vector<Traced> args;
  args.reserve(e.args.size());
  for (const ExprPtr& arg : e.args) args.push_back(Evaluate(arg));
  if ((e.Calls(Function::kFloorDivide) || e.Calls(Function::kModulo)) &&
      args[1].origin == Traced::kExact)
    row_lengths_.insert(args[1].bits);
  return Called(e, std::move(args));
}

Traced ItemTracer::Select(const Expr& select) {
  const Traced condition = Evaluate(select.args[0]);
  if (condition.origin == Traced::kExact) return Evaluate(select.args[condition.bits != 0 ? 1 : 2]);
  guards_.push_back(GuardOf(select.args[0], condition, true));
  const Traced then = Evaluate(select.args[1]);
  guards_.back().holds = false;
  const Traced otherwise = Evaluate(select.args[2]);
  guards_.pop_back();
  if (then.bits == otherwise.bits) return {then.bits, Join(then.origin, otherwise.origin)};
  return Mixed(Mixed(condition, then), otherwise);
}

Traced ItemTracer::Fold(const Expr& reduce, size_t axis) {
  if (axis == reduce.ranges.size()) return Evaluate(reduce.args[0]);
  const Range& range = reduce.ranges[axis];
  const Traced begin = Evaluate(range.begin), end = Evaluate(range.end);
  Traced total = Mixed(Mixed({static_cast<int>(reduce.reducer)}, begin), end);
  for (const Traced& position : Sample(begin, end, 2, 1)) {
    variables_[range.variable] = position;
    total = Mixed(total, Fold(reduce, axis + 1));
  }
  return total;
}

Traced ItemTracer::Access(Touch::Kind kind, const Expr& load, Traced value) {
  const bool noted = written_.contains(load.id);
  Touch touch{kind, &load, item_, {}, value, {}, conditions_ > 0};
  Traced element = {load.id, Traced::kData};
  bool inside = true;
  for (size_t axis = 0; axis < load.args.size(); ++axis) {
    const Traced index = touch.index.emplace_back(Evaluate(load.args[axis]));
    element = Mixed(element, index);
    if (!noted || index.origin != Traced::kExact) continue;
    const Traced length = Evaluate(program_.dims[program_.symbols[load.id].shape[axis]].expr);
    inside &= index.bits >= 0 && (length.origin != Traced::kExact || index.bits < length.bits);
  }
  if (!noted) return element;
  if (inside && Spend(16 + guards_.size())) {
    touch.guards = guards_;
    std::ranges::sort(touch.guards);
    touches_.push_back(std::move(touch));
  }
  return Fresh();
}

bool ItemTracer::Execute(const ExprPtr& statement) {
  if (!Spend(1)) return true;
  const Expr& s = *statement;
  if (s.kind == Expr::kSequence)
    return std::ranges::any_of(s.args, [this](const ExprPtr& step) { return Execute(step); });
  if (s.kind == Expr::kIf) return If(s);
  if (s.kind == Expr::kBreak) return true;
  if (s.kind == Expr::kFor) {
    For(s);
    return false;
  }
  const Traced value = Evaluate(s.args.back());
  if (s.kind == Expr::kSet) {
    variables_[s.id] = value;
  } else {
    Access(s.kind == Expr::kStore ? Touch::kStore : Touch::kAdd, *s.args[0], value);
  }
  return false;
}

bool ItemTracer::If(const Expr& branch) {
  const Traced condition = Evaluate(branch.args[0]);
  const size_t outer = guards_.size();
  bool may_break = false;
  const auto side = [&](bool holds) {
    const bool decided = condition.origin == Traced::kExact;
    if (!decided) guards_.push_back(GuardOf(branch.args[0], condition, holds));
    ++conditions_;
    const bool broke = Execute(branch.args[holds ? 1 : 2]);
    --conditions_;
    if (decided) return broke;
    may_break |= broke || guards_.size() > outer + 1;
    guards_.resize(outer);
    return broke;
  };
  if (condition.origin == Traced::kExact) return side(condition.bits != 0);
  if (!Spend(variables_.capacity())) return true;
  auto other = variables_;
  const bool then_broke = side(true);
  std::swap(other, variables_);
  const bool else_broke = side(false);
  for (auto& [id, value] : variables_) {
    const auto then = other.find(id);
    if (then == other.end()) continue;
    value = then->second.bits == value.bits
                ? Traced{value.bits, Join(value.origin, then->second.origin)}
                : Mixed(Mixed(condition, then->second), value);
  }
  // It stays until the loop ends.
  if (may_break) guards_.push_back({Fresh().bits, true, false});
  return then_broke && else_broke;
}

void ItemTracer::For(const Expr& loop) {
  const Range& range = loop.ranges[0];
  const Traced begin = Evaluate(range.begin), end = Evaluate(range.end);
  const size_t outer = guards_.size();
  if (!IsKnownLength(begin, end)) guards_.push_back({Mixed(begin, end).bits, true, false});
  const auto forget_locals = [&] {
    if (!Spend(loop.size)) return;
    Visit(loop.args[0], [&](const ExprPtr& e) {
      if (e->kind == Expr::kSet) variables_[e->id] = Fresh();
      if (e->kind == Expr::kBreak) guards_.push_back({Fresh().bits, true, false});
    });
  };
  int64_t next = begin.bits;
  for (const Traced& position : Sample(begin, end, 2, 1)) {
    if (position.bits != std::exchange(next, Wrapped(Function::kAdd, position.bits, 1)))
      forget_locals();
    variables_[range.variable] = position;
    if (Execute(loop.args[0])) break;
  }
  if (guards_.size() > outer) forget_locals();
  guards_.resize(outer);
}

}  // namespace reprise
