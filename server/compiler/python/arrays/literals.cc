// Arrays from nested tuples and lists.
#include <algorithm>
#include <span>
#include <utility>

#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/indexing.h"
#include "server/compiler/python/arrays/memory.h"

namespace reprise::python {
namespace {

// `lengths` are those of the first axes, and `leaves` the numbers or arrays below them.
void Flatten(Tracer& t, const Object& object, size_t axis, std::vector<int64_t>& lengths,
             Objects& leaves) {
  t.Spend();
  const Objects* items = SequenceIn(object);
  if (HalvesOf(object) != nullptr)
    t.Refuse("real numbers are needed, not ", Describe(t, object),
             "; take its .real, or make the array that is to hold it complex");
  if (items == nullptr && !object.Is<Scalar>() && !object.Is<NdArray>()) {
    t.Refuse("an array is needed, not ", Describe(t, object),
             object.Is<Selection>()
                 ? ", whose size only a replay knows; use np.where(mask, x, 0), or reduce x[mask]"
                 : "");
  }
  if (items != nullptr && axis == lengths.size() && leaves.empty())
    lengths.push_back(items->size());
  if (items == nullptr ? axis != lengths.size()
                       : axis >= lengths.size() || std::ssize(*items) != lengths[axis])
    t.Refuse(
        "the rows of an array must be alike: all lists of one length, all numbers, or all arrays");
  if (lengths.size() > kMaxAxes) t.Refuse("an array has more axes than the limit of ", kMaxAxes);
  if (leaves.size() >= kMaxItems)
    t.Refuse("a literal array has more elements than the limit of ", kMaxItems,
             "; pass it as an argument");
  if (items == nullptr) return leaves.push_back(object);
  for (const Object& item : *items) Flatten(t, item, axis + 1, lengths, leaves);
}

// The one of `values` at `offset`, where the first is at `first`.
ArrayPtr Pick(std::span<const ArrayPtr> values, const ArrayPtr& offset, int64_t first) {
  if (values.size() == 1) return values[0];
  const int64_t half = values.size() / 2;
  return arrays::Select(
      arrays::Apply(Function::kLess, Type::kBool, {offset, arrays::Integer(first + half)}),
      Pick(values.first(half), offset, first), Pick(values.subspan(half), offset, first + half));
}

NdArray OfNumbers(Tracer& t, const Objects& leaves, Type type, const Shape& shape) {
  std::vector<ArrayPtr> values;
  for (const Object& leaf : leaves)
    values.push_back(t.Settled(Converted(t, *leaf.As<Scalar>(), type)));
  if (shape.empty()) return Stored(t, values[0]);
  const int variable = t.scope.NewVariable();
  ArrayPtr table = arrays::Make({op::Tabulate{{variable}},
                                 type,
                                 {t.ConstantDim(values.size())},
                                 {Pick(values, arrays::Local(variable), 0)}});
  NdArray array =
      Stored(t, shape.size() == 1 ? table : arrays::Make({op::Reshape{}, type, shape, {table}}));
  array.storage->known = std::move(values);
  return array;
}

}  // namespace

NdArray AsArray(Tracer& t, const Object& object, std::optional<Type> type) {
  if (const NdArray* array = object.As<NdArray>()) return *array;
  std::vector<int64_t> lengths;
  Objects leaves;
  Flatten(t, object, 0, lengths, leaves);
  Shape shape;
  for (int64_t length : lengths) shape.push_back(t.ConstantDim(length));
  std::optional<Type> common;
  std::optional<Shape> inner;
  bool numbers = true;
  for (const Object& leaf : leaves) {
    const NdArray* array = leaf.As<NdArray>();
    const Type own = array != nullptr ? array->type() : leaf.As<Scalar>()->type();
    common = Promote(common.value_or(own), own);
    numbers &= array == nullptr;
    const Shape axes = array != nullptr ? array->shape() : Shape();
    if (!inner) inner = axes;
    for (size_t axis = 0; axis < std::max(axes.size(), inner->size()); ++axis) {
      const bool alike = axes.size() == inner->size();
      if (alike) (*inner)[axis] = t.CommonDim((*inner)[axis], axes[axis], false);
      if (!alike || (*inner)[axis] == kNone)
        t.RefuseAs(Refusal::kOfSizes, "the rows of an array must have one shape, but one has ",
                   t.ShapeText(axes));
    }
  }
  const Type element = type.value_or(common.value_or(Type::kF64));
  if (leaves.empty()) return NewArray(t, element, shape);
  if (numbers) return OfNumbers(t, leaves, element, shape);

  shape.insert(shape.end(), inner->begin(), inner->end());
  NdArray stacked = NewArray(t, element, shape);
  for (size_t k = 0; k < leaves.size(); ++k) {
    Objects position(lengths.size());
    for (size_t axis = lengths.size(), rest = k; axis-- > 0; rest /= lengths[axis])
      position[axis] = IntegerObject(rest % lengths[axis]);
    SetItem(t, stacked, TupleObject(t, std::move(position)), leaves[k]);
  }
  return stacked;
}

}  // namespace reprise::python
