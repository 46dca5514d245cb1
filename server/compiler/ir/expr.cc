#include "server/compiler/ir/expr.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

constexpr int kStepsOfANode = 25;

class CountedExpr : public Expr {
 public:
  explicit CountedExpr(Expr expr) : Expr(std::move(expr)) { Budget::Hold(Bytes()); }
  CountedExpr(const CountedExpr&) = delete;
  CountedExpr& operator=(const CountedExpr&) = delete;
  ~CountedExpr() { Budget::Release(Bytes()); }

 private:
  int64_t Bytes() const {
    constexpr int kAllocatorsBytes = 80;
    return sizeof(Expr) + kAllocatorsBytes + args.capacity() * sizeof(ExprPtr) +
           ranges.capacity() * sizeof(Range) + free.capacity() * sizeof(int);
  }
};

}  // namespace

ExprPtr Make(Expr expr) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  Budget::Spend(kStepsOfANode);
  expr.free.clear();
  if (expr.kind == Expr::kVariable) expr.free.push_back(expr.id);
  expr.size = 1;
  expr.effects = expr.site != kNone;
  const auto absorb = [&](const ExprPtr& child) {
    Budget::Spend(1 + expr.free.size() + child->free.size());
    if (!std::ranges::includes(expr.free, child->free)) {
      std::vector<int> merged;
      std::ranges::set_union(expr.free, child->free, std::back_inserter(merged));
      expr.free = std::move(merged);
    }
    expr.size = std::min(expr.size + child->size, kHuge);
    expr.effects |= child->effects;
  };
  for (const ExprPtr& arg : expr.args) absorb(arg);
  for (const Range& range : expr.ranges) std::erase(expr.free, range.variable);
  for (const Range& range : expr.ranges) {
    absorb(range.begin);
    absorb(range.end);
    expr.effects |= expr.kind != Expr::kRowSum && BoundOf(range) == kNone;
  }
  return std::make_shared<const CountedExpr>(std::move(expr));
}

ExprPtr Leaf(Expr::Kind kind, Type type, int id) {
  return Make({.kind = kind, .type = type, .id = id});
}

ExprPtr Constant(Number value, Type type) {
  return Make({.type = type, .bits = Encode(value, type).value()});
}
ExprPtr Integer(int64_t value) { return Constant(value, Type::kI64); }
ExprPtr Truth(bool value) { return Constant(int64_t{value}, Type::kBool); }
ExprPtr Variable(int id) { return Leaf(Expr::kVariable, Type::kI64, id); }

ExprPtr Call(Function function, Type type, std::vector<ExprPtr> args, int site) {
  return Make({.kind = Expr::kCall,
               .type = type,
               .site = site,
               .function = function,
               .args = std::move(args)});
}

ExprPtr Cast(ExprPtr value, Type type, int site) {
  if (value->type == type) return value;
  if (value->kind == Expr::kConstant && value->type == Type::kI64) {
    const auto number = static_cast<int64_t>(value->bits);
    if (Encode(number, type)) return Constant(number, type);
  }
  return Make({.kind = Expr::kCast, .type = type, .site = site, .args = {std::move(value)}});
}

ExprPtr Select(ExprPtr condition, ExprPtr then, ExprPtr otherwise) {
  if (condition->kind == Expr::kConstant) return condition->bits != 0 ? then : otherwise;
  const Type type = then->type;
  return Make({.kind = Expr::kSelect,
               .type = type,
               .args = {std::move(condition), std::move(then), std::move(otherwise)}});
}

ExprPtr And(ExprPtr a, ExprPtr b) {
  if (b->kind == Expr::kConstant && b->bits != 0) return a;
  return Select(std::move(a), std::move(b), Truth(false));
}

ExprPtr Load(int symbol, Type type, std::vector<ExprPtr> indices) {
  return Make({.kind = Expr::kLoad, .type = type, .id = symbol, .args = std::move(indices)});
}

ExprPtr Reduce(Reducer reducer, std::vector<Range> ranges, ExprPtr term) {
  const Type type = TraitsOf(reducer).gives_position ? Type::kI64 : term->type;
  return Make({.kind = Expr::kReduce,
               .type = type,
               .reducer = reducer,
               .args = {std::move(term)},
               .ranges = std::move(ranges)});
}

std::vector<ExprPtr> Axes(size_t rank) {
  std::vector<ExprPtr> axes(rank);
  for (size_t axis = 0; axis < rank; ++axis) axes[axis] = Variable(axis);
  return axes;
}

Range Over(int variable, int dim) {
  return {variable, Integer(0), Leaf(Expr::kDim, Type::kI64, dim)};
}

std::vector<Range> Over(const Shape& shape) {
  std::vector<Range> ranges;
  for (int dim : shape) ranges.push_back(Over(ranges.size(), dim));
  return ranges;
}

int DimOf(const Range& range) {
  return IsInteger(range.begin, 0) && range.end->kind == Expr::kDim ? range.end->id : kNone;
}

int BoundOf(const Range& range) {
  return IsInteger(range.begin, 0) && range.end->kind == Expr::kLength ? range.end->id
                                                                       : DimOf(range);
}

bool IsInteger(const ExprPtr& expr, int64_t value) {
  return expr->kind == Expr::kConstant && !IsFloat(expr->type) &&
         expr->bits == static_cast<uint64_t>(value);
}

bool IsVariable(const ExprPtr& expr, int id) {
  return expr->kind == Expr::kVariable && expr->id == id;
}

bool Uses(const ExprPtr& expr, int variable) {
  return std::ranges::binary_search(expr->free, variable);
}

ExprPtr MapChildren(const ExprPtr& expr, const Change& change) {
  Budget::Spend(4);
  if (expr->args.empty()) return expr;
  std::vector<Range> ranges;
  bool same = true;
  for (const Range& old : expr->ranges) {
    const Range& range =
        ranges.emplace_back(Range{old.variable, change(old.begin), change(old.end)});
    same &= range.begin == old.begin && range.end == old.end;
  }
  std::vector<ExprPtr> args(expr->args.size());
  for (size_t k = 0; k < args.size(); ++k) args[k] = change(expr->args[k]);
  if (same && args == expr->args) return expr;
  Expr copy = *expr;
  copy.ranges = std::move(ranges);
  copy.args = std::move(args);
  return Make(std::move(copy));
}

ExprPtr MapShared(const ExprPtr& expr,
                  const std::function<ExprPtr(const ExprPtr&, const Change& again)>& change) {
  absl::flat_hash_map<const Expr*, ExprPtr> done;
  const Change again = [&](const ExprPtr& part) {
    if (part->size < kLeastSharedSize || part.use_count() == 1) return change(part, again);
    if (const auto found = done.find(part.get()); found != done.end()) return found->second;
    ExprPtr changed = change(part, again);
    return done[part.get()] = std::move(changed);
  };
  return change(expr, again);
}

ExprPtr MapLoads(const ExprPtr& expr, const Change& change) {
  return MapShared(expr, [&](const ExprPtr& part, const Change& again) {
    ExprPtr mapped = MapChildren(part, again);
    return mapped->kind == Expr::kLoad ? change(mapped) : mapped;
  });
}

ExprPtr Substitute(const ExprPtr& expr, const std::map<int, ExprPtr>& values) {
  const auto changes = [&](int id) {
    const auto value = values.find(id);
    return value != values.end() && !IsVariable(value->second, id);
  };
  return MapShared(expr, [&](const ExprPtr& part, const Change& again) {
    if (std::ranges::none_of(part->free, changes)) return part;
    return part->kind == Expr::kVariable ? values.at(part->id) : MapChildren(part, again);
  });
}

ExprPtr At(const ExprPtr& expr, const std::vector<ExprPtr>& indices) {
  std::map<int, ExprPtr> values;
  for (const ExprPtr& index : indices) values.emplace(values.size(), index);
  return Substitute(expr, values);
}

void Visit(const ExprPtr& expr, const std::function<void(const ExprPtr&)>& visit) {
  Budget::Spend(1);
  visit(expr);
  for (const Range& range : expr->ranges) {
    Visit(range.begin, visit);
    Visit(range.end, visit);
  }
  for (const ExprPtr& arg : expr->args) Visit(arg, visit);
}

void VisitStores(const ExprPtr& block, const std::function<void(const Expr&)>& visit) {
  Visit(block, [&](const ExprPtr& e) {
    if (e->kind == Expr::kStore || e->kind == Expr::kAccumulate) visit(*e->args[0]);
  });
}

}  // namespace reprise
