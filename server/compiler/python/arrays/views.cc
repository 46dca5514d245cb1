#include "server/compiler/python/arrays/views.h"

#include <algorithm>
#include <utility>

#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/memory.h"

namespace reprise::python {
namespace {

// The array as one view, if only one that changes nothing.
Array AsOneView(const ArrayPtr& array) {
  if (array->Is<op::View>()) return *array;
  Array view = {op::View(), array->type, array->shape, {array}};
  for (int axis = 0; axis < array->rank(); ++axis) {
    std::get<op::View>(view.op).axes.push_back({.along = axis});
    view.operands.push_back(arrays::Integer(0));
  }
  return view;
}

bool IsContiguous(Tracer& t, const NdArray& array) {
  const Array view = AsOneView(array.view);
  const Shape& whole = view.operands[0]->shape;
  if (!KeepsCOrder(array) || t.Varies(view.shape)) return false;
  int running = 0;
  for (size_t k = 0; k < whole.size(); ++k) {
    const op::View::Axis& axis = view.As<op::View>()->axes[k];
    const bool runs = axis.along != kNone && !t.IsOne(view.shape[axis.along]);
    if (running > 0 &&
        !(runs ? t.program.SameDim(view.shape[axis.along], whole[k]) : t.IsOne(whole[k])))
      return false;
    if (runs && axis.step != 1) return false;
    running += runs;
  }
  return running == std::ranges::count_if(view.shape, [&](int dim) { return !t.IsOne(dim); }) &&
         view.operands[0]->size < kMaxNesting;
}

}  // namespace

NdArray Mapped(Tracer& t, const NdArray& array, const std::vector<AxisMap>& axes,
               const Shape& shape) {
  if (shape.size() > kMaxAxes) t.Refuse("an array has more axes than the limit of ", kMaxAxes);
  Array view = AsOneView(array.view);
  view.shape = shape;
  bool whole = shape == view.operands[0]->shape;
  for (int k = 0; k + 1 < std::ssize(view.operands); ++k) {
    op::View::Axis& axis = std::get<op::View>(view.op).axes[k];
    ArrayPtr& start = view.operands[k + 1];
    if (axis.along != kNone) {
      const AxisMap& map = axes[axis.along];
      if (map.start != Linear()) start = t.ArrayOf(t.Sum(t.FormOf(start), axis.step, map.start));
      axis = {map.along,
              map.along == kNone ? 1 : t.Sum({}, axis.step, {.constant = map.step}).constant};
    }
    whole &= axis.along == k && RunsPlainly(view, k);
  }
  return {array.storage, whole ? view.operands[0] : arrays::Make(std::move(view)), array.read_only};
}

NdArray Broadcast(Tracer& t, const NdArray& array, const Shape& shape) {
  if (array.shape() == shape) return array;
  const int added = shape.size() - array.rank();
  std::vector<AxisMap> axes;
  for (int axis = 0; axis < array.rank(); ++axis) {
    const int own = array.shape()[axis];
    // Tracer::CommonDim has left a guard if it is a 1 that is repeated.
    const bool repeats =
        !t.program.SameDim(own, shape[added + axis]) && !t.Varies(own) && t.Today(own) == 1 &&
        t.Decide(t.Settled(arrays::Apply(Function::kEqual, Type::kBool,
                                         {t.ArrayOf(t.LengthOf(own)), arrays::Integer(1)})));
    axes.push_back({.along = repeats ? kNone : added + axis});
  }
  return Mapped(t, array, axes, shape);
}

Shape CommonShape(Tracer& t, const Shape& a, const Shape& b) {
  Shape shape = a.size() >= b.size() ? a : b;
  for (int k = 1; k <= std::ssize(a) && k <= std::ssize(b); ++k) {
    shape.end()[-k] = t.CommonDim(a.end()[-k], b.end()[-k], /*broadcast=*/true);
    if (shape.end()[-k] == kNone)
      t.RefuseAs(Refusal::kOfSizes, "shape mismatch: ", t.ShapeText(a), " and ", t.ShapeText(b),
                 " cannot be broadcast together");
  }
  return shape;
}

NdArray Rearranged(Tracer& t, const NdArray& array, const std::vector<int>& along, int rank) {
  if (rank > kMaxAxes) t.Refuse("an array has more axes than the limit of ", kMaxAxes);
  Shape shape(rank, kNone);
  std::vector<AxisMap> axes;
  for (int axis = 0; axis < array.rank(); ++axis) {
    const int own = array.shape()[axis];
    const int to = axes.emplace_back(along.at(axis)).along;
    const bool fits =
        to == kNone
            ? t.Agree(own, t.ConstantDim(1))
            : (shape.at(to) = shape.at(to) == kNone ? own : t.CommonDim(shape[to], own, false)) !=
                  kNone;
    if (!fits)
      t.RefuseAs(Refusal::kOfSizes, "axis ", axis, " of ", t.ShapeText(array.shape()),
                 " must have ", to == kNone ? "length 1" : "the length of the other");
  }
  std::ranges::replace(shape, kNone, t.ConstantDim(1));
  return Mapped(t, array, axes, shape);
}

bool KeepsCOrder(const NdArray& array) {
  const auto* view = array.view->As<op::View>();
  int last = kNone;
  for (size_t k = 0; view != nullptr && k < view->axes.size(); ++k) {
    if (view->axes[k].along != kNone &&
        view->axes[k].along <= std::exchange(last, view->axes[k].along))
      return false;
  }
  return array.storage->in_c_order.value_or(true);
}

Linear CountOf(Tracer& t, const Shape& shape) {
  ArrayPtr count = arrays::Integer(1);
  for (int dim : shape)
    count = t.Settled(
        arrays::Apply(Function::kMultiply, Type::kI64, {count, t.ArrayOf(t.LengthOf(dim))}));
  return t.FormOf(count);
}

NdArray Reshaped(Tracer& t, const NdArray& array, const Shape& shape, bool as_ravel) {
  if (shape.size() > kMaxAxes) t.Refuse("an array has more axes than the limit of ", kMaxAxes);
  // Adding and dropping axes of length 1 is a plain view.
  std::vector<AxisMap> axes;
  size_t next = 0;
  const auto skip_ones = [&] {
    while (next < shape.size() && t.IsOne(shape[next])) ++next;
  };
  bool plain = true;
  for (int own : array.shape()) {
    skip_ones();
    axes.push_back({.along = t.IsOne(own) ? kNone : static_cast<int>(next)});
    if (!plain || t.IsOne(own)) continue;
    plain = next < shape.size() && t.program.SameDim(own, shape[next]);
    next += plain ? 1 : 0;
  }
  skip_ones();
  plain &= next == shape.size();
  if (!plain && (t.Varies(shape) || t.Varies(array.shape())))
    t.RefuseAs(Refusal::kNeedsConstant,
               "a size that varies in a replay cannot be merged with another axis, or split; "
               "reshape the whole array, and then slice it");
  if (!plain && !t.Agree(t.DimOf(CountOf(t, array.shape())), t.DimOf(CountOf(t, shape))))
    t.RefuseAs(Refusal::kOfSizes, "an array of ", t.ShapeText(array.shape()),
               " cannot be reshaped to ", t.ShapeText(shape));

  NdArray result = plain ? Mapped(t, array, axes, shape)
                         : NdArray{array.storage,
                                   arrays::Make({op::Reshape{}, array.type(), shape, {array.view}}),
                                   array.read_only};
  if ((plain && !as_ravel) || IsContiguous(t, array)) return result;
  // Whether NumPy copies it depends on its strides.
  NdArray copy = Stored(t, Read(t, result));
  copy.storage->in_c_order = true;
  const std::vector<Storage::Sharer> sharers = array.storage->sharers;
  for (const Storage::Sharer& sharer : sharers) {
    if (const StoragePtr other = sharer.other.lock())
      Share(copy.storage, other, sharer.when, false);
  }
  Share(copy.storage, array.storage, arrays::Truth(true), false);
  return copy;
}

}  // namespace reprise::python
