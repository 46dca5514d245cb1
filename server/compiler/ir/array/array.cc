#include "server/compiler/ir/array/array.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/compiler/ir/array/count.h"
#include "server/compiler/ir/budget.h"

namespace reprise {
namespace {

constexpr int kStepsOfAnArray = 25;

class CountedArray : public Array {
 public:
  explicit CountedArray(Array array) : Array(std::move(array)) { Budget::Hold(Bytes()); }
  CountedArray(const CountedArray&) = delete;
  CountedArray& operator=(const CountedArray&) = delete;
  ~CountedArray() { Budget::Release(Bytes()); }

 private:
  int64_t Bytes() const {
    constexpr int kAllocatorsBytes = 160;
    return sizeof(Array) + kAllocatorsBytes + 2 * operands.capacity() * sizeof(ArrayPtr) +
           free.capacity() * sizeof(int) + 2 * shape.size() * sizeof(int64_t);
  }
};

std::vector<int> FreeIn(const Array& array) {
  std::vector<int> free;
  if (const auto* local = array.As<op::Local>()) free.push_back(local->variable);
  for (const ArrayPtr& operand : array.operands) {
    if (operand->free.empty()) continue;
    Budget::Spend(free.size() + operand->free.size());
    std::vector<int> merged;
    std::ranges::set_union(free, operand->free, std::back_inserter(merged));
    free = std::move(merged);
  }
  if (const auto* fold = array.As<op::Fold>()) std::erase(free, fold->variable);
  if (const auto* table = array.As<op::Tabulate>()) {
    for (int variable : table->variables) std::erase(free, variable);
  }
  return free;
}

Shape ShapeAmong(const std::vector<ArrayPtr>& operands) {
  for (const ArrayPtr& operand : operands) {
    if (operand->rank() > 0) return operand->shape;
  }
  return {};
}

}  // namespace

ArrayPtr arrays::Make(Array array) {
  Budget::Spend(kStepsOfAnArray);
  array.free = FreeIn(array);
  CountOperations(array);
  array.on_host = (array.Is<op::Constant>() || array.Is<op::Parameter>() || array.Is<op::Apply>() ||
                   array.Is<op::Cast>()) &&
                  std::ranges::all_of(array.operands, &Array::on_host);
  return std::make_shared<const CountedArray>(std::move(array));
}

ArrayPtr arrays::Constant(Number value, Type type) {
  return Make({op::Constant{Encode(value, type).value()}, type});
}
ArrayPtr arrays::Integer(int64_t value) { return Constant(value, Type::kI64); }
ArrayPtr arrays::Truth(bool value) { return Constant(int64_t{value}, Type::kBool); }
ArrayPtr arrays::Size(int dim) { return Make({op::Size{dim}}); }
ArrayPtr arrays::Local(int variable, Type type) { return Make({op::Local{variable}, type}); }

ArrayPtr arrays::Apply(Function function, Type type, std::vector<ArrayPtr> operands, int site) {
  Shape shape = ShapeAmong(operands);
  return Make({op::Apply{function, site}, type, std::move(shape), std::move(operands)});
}

ArrayPtr arrays::Cast(ArrayPtr value, Type type, int site) {
  if (value->type == type) return value;
  if (const std::optional<int64_t> number = IntegerIn(*value);
      number && value->type == Type::kI64 && Encode(*number, type))
    return Constant(*number, type);
  Shape shape = value->shape;
  return Make({op::Cast{site}, type, std::move(shape), {std::move(value)}});
}

ArrayPtr arrays::Select(ArrayPtr condition, ArrayPtr then, ArrayPtr otherwise) {
  std::vector<ArrayPtr> operands = {std::move(condition), std::move(then), std::move(otherwise)};
  Shape shape = ShapeAmong(operands);
  if (const std::optional<int64_t> holds = IntegerIn(*operands[0])) {
    const ArrayPtr& chosen = operands[*holds != 0 ? 1 : 2];
    return chosen->shape.size() == shape.size() ? chosen : Along(chosen, {}, std::move(shape));
  }
  const Type type = operands[1]->type;
  return Make({op::Select{}, type, std::move(shape), std::move(operands)});
}

ArrayPtr arrays::And(ArrayPtr a, ArrayPtr b) {
  if (IntegerIn(*b).value_or(0) != 0) return a;
  return Select(std::move(a), std::move(b), Truth(false));
}

ArrayPtr arrays::Along(ArrayPtr array, const std::vector<int>& along, Shape shape) {
  op::View view;
  for (int axis : along) view.axes.push_back({.along = axis});
  std::vector<ArrayPtr> operands(1 + along.size(), Integer(0));
  const Type type = array->type;
  operands[0] = std::move(array);
  return Make({std::move(view), type, std::move(shape), std::move(operands)});
}

ArrayPtr arrays::Transpose(const ArrayPtr& array) {
  if (array->rank() < 2) return array;
  Shape shape(array->shape.rbegin(), array->shape.rend());
  if (const auto* matrix = array->As<op::Matrix>())
    return Make({op::Matrix{matrix->symbol, !matrix->transposed}, array->type, std::move(shape)});
  std::vector<int> along;
  for (int axis = array->rank(); axis-- > 0;) along.push_back(axis);
  return Along(array, along, std::move(shape));
}

ArrayPtr arrays::Reduce(Reducer reducer, ArrayPtr array, std::vector<int> axes) {
  Shape shape;
  for (int axis = 0; axis < array->rank(); ++axis) {
    if (!std::ranges::binary_search(axes, axis)) shape.push_back(array->shape[axis]);
  }
  const Type type = TraitsOf(reducer).gives_position ? Type::kI64 : array->type;
  return Make({op::Reduce{reducer, std::move(axes)}, type, std::move(shape), {std::move(array)}});
}

std::optional<int64_t> IntegerIn(const Array& array) {
  const auto* constant = array.As<op::Constant>();
  if (constant == nullptr || IsFloat(array.type)) return std::nullopt;
  return static_cast<int64_t>(constant->bits);
}

bool RunsPlainly(const Array& view, int axis) {
  const op::View::Axis& mapping = view.As<op::View>()->axes[axis];
  return mapping.along != kNone && mapping.step == 1 && IntegerIn(*view.operands[axis + 1]) == 0;
}

bool IsStored(const Array& array) {
  const auto* view = array.As<op::View>();
  if (view == nullptr) return array.Is<op::Contents>();
  unsigned used = 0;
  for (int k = 0; k < std::ssize(view->axes); ++k) {
    if (view->axes[k].along == kNone) continue;
    if (!RunsPlainly(array, k) || view->axes[k].site != kNone) return false;
    used |= 1U << view->axes[k].along;
  }
  return used + 1 == 1U << array.rank() && IsStored(*array.operands[0]);
}

bool IsInMemory(const Array& array) {
  const bool shows = array.Is<op::View>() || array.Is<op::Reshape>();
  return shows ? IsInMemory(*array.operands[0]) : array.Is<op::Contents>();
}

bool AreEqual(const Array& a, const Array& b) {
  Budget::Spend(1);
  const auto alike = [](const ArrayPtr& x, const ArrayPtr& y) { return AreEqual(*x, *y); };
  return &a == &b || (a.op == b.op && a.type == b.type && a.shape == b.shape &&
                      std::ranges::equal(a.operands, b.operands, alike));
}

bool IsWorthStoring(const Array& contraction, int k) {
  const Array& operand = *contraction.operands[k];
  if (operand.rank() == 0 || operand.Is<op::Matrix>() || operand.Is<op::Materialize>() ||
      IsInMemory(operand) || !operand.free.empty())
    return false;
  const op::Contract& contract = *contraction.As<op::Contract>();
  for (int axis = 0; axis < contraction.rank(); ++axis) {
    if (std::ranges::count(k == 0 ? contract.left : contract.right, axis) == 0) return true;
  }
  return false;
}

int SymbolUnder(const Array& array) {
  if (const auto* contents = array.As<op::Contents>()) return contents->symbol;
  const bool shows = array.Is<op::View>() || array.Is<op::Reshape>() || array.Is<op::Gather>();
  return shows ? SymbolUnder(*array.operands[0]) : kNone;
}

void Visit(const ArrayPtr& array, const std::function<void(const Array&)>& visit) {
  Budget::Spend(1);
  visit(*array);
  for (const ArrayPtr& operand : array->operands) Visit(operand, visit);
}

ArrayPtr MapOperands(const ArrayPtr& array, const ArrayChange& change) {
  Budget::Spend(4);
  std::vector<ArrayPtr> operands(array->operands.size());
  std::ranges::transform(array->operands, operands.begin(), change);
  if (operands == array->operands) return array;
  return arrays::Make({array->op, array->type, array->shape, std::move(operands)});
}

ArrayPtr MapShared(
    const ArrayPtr& array,
    const std::function<ArrayPtr(const ArrayPtr&, const ArrayChange& again)>& change) {
  absl::flat_hash_map<const Array*, ArrayPtr> done;
  const ArrayChange again = [&](const ArrayPtr& part) {
    if (part->operands.empty() || part.use_count() == 1) return change(part, again);
    if (const auto found = done.find(part.get()); found != done.end()) return found->second;
    ArrayPtr changed = change(part, again);
    return done[part.get()] = std::move(changed);
  };
  return change(array, again);
}

}  // namespace reprise
