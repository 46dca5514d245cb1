#include "server/compiler/python/arrays/indexing.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/selections.h"
#include "server/compiler/python/arrays/subscripts.h"
#include "server/compiler/python/arrays/views.h"

namespace reprise::python {
namespace {

// `value` in that type, with the shape or none. Where a size varies, `shape` becomes one that both
// agree on.
ArrayPtr Fitted(Tracer& t, const Object& value, Type type, Shape& shape) {
  if (const Scalar* scalar = value.As<Scalar>()) return t.Settled(Converted(t, *scalar, type));
  NdArray array = AsArray(t, value, type);
  const auto refuse = [&](const Shape& own) {
    t.RefuseAs(Refusal::kOfSizes, "shape mismatch: an array of ", t.ShapeText(own),
               " cannot be stored in one of ", t.ShapeText(shape));
  };
  if (const int extra = array.rank() - std::ssize(shape); extra > 0) {
    if (!std::all_of(array.shape().begin(), array.shape().begin() + extra,
                     [&](int dim) { return t.Agree(dim, t.ConstantDim(1)); }))
      refuse(array.shape());
    std::vector<int> along(array.rank(), kNone);
    std::iota(along.begin() + extra, along.end(), 0);
    array = Rearranged(t, array, along, shape.size());
  }
  if (array.rank() == 0) return Fitted(t, {ElementOf(t, array)}, type, shape);
  for (int k = 1; k <= array.rank(); ++k) {
    const int own = array.shape().end()[-k];
    const bool repeats = t.IsOne(own) || (!t.Varies(own) && t.Today(own) == 1);
    const int common = t.CommonDim(shape.end()[-k], own, repeats);
    if (common == kNone) refuse(array.shape());
    if (!repeats) shape.end()[-k] = common;
  }
  return Converted(t, {Read(t, Broadcast(t, array, shape))}, type);
}

// A view with other dims of the same lengths, or shorter ones.
NdArray Resized(Tracer& t, const NdArray& array, const Shape& shape) {
  std::vector<AxisMap> axes(array.rank());
  for (int axis = 0; axis < array.rank(); ++axis) axes[axis].along = axis;
  return Mapped(t, array, axes, shape);
}

Selection Selected(Tracer& t, const Subscripted& at) {
  const NdArray& mask = at.arrays[0];
  if (!at.adjacent)
    t.Refuse(
        "a slice stands between a mask and an integer; apply the integer first, as in x[i][:, "
        "mask]");
  Shape shape = at.view.shape();
  std::vector<AxisMap> axes;
  for (int k = 0; k < mask.rank(); ++k) {
    const int axis = axes.emplace_back(at.axes[0] + k).along;
    shape[axis] = t.CommonDim(shape[axis], mask.shape()[k], false);
    if (shape[axis] == kNone)
      t.RefuseAs(Refusal::kOfSizes, "shape mismatch: a mask of ", t.ShapeText(mask.shape()),
                 " does not suit an array of ", t.ShapeText(at.view.shape()));
  }
  return {Resized(t, at.view, shape),
          Mapped(t, Stored(t, Read(t, mask)), axes, shape),
          at.axes[0],
          mask.rank(),
          mask,
          t.epoch};
}

// The elements that arrays of integers name, with the axes of those first.
class Gathering {
 public:
  Gathering(Tracer& t, const Subscripted& at) : t_(t), at_(at) {
    std::vector<int> along(at.view.rank());
    for (int axis = 0, others = at.axes.size(); axis < at.view.rank(); ++axis) {
      const auto found = std::ranges::find(at.axes, axis);
      along[axis] = found != at.axes.end() ? found - at.axes.begin() : others++;
    }
    source = Rearranged(t, at.view, along, along.size());
    for (const NdArray& positions : at.arrays) first_ = CommonShape(t, first_, positions.shape());
    shape = first_;
    shape.insert(shape.end(), source.shape().begin() + at.axes.size(), source.shape().end());
    if (shape.size() > kMaxAxes) t.Refuse("an array has more axes than the limit of ", kMaxAxes);
    for (size_t k = 0; k < at.arrays.size(); ++k) positions_.push_back(Checked(k));
  }

  // With `shape`, of which Fitted may have shortened some dims.
  ArrayPtr Elements() const {
    const Shape first(shape.begin(), shape.begin() + first_.size());
    Shape whole = source.shape();
    std::copy(shape.begin() + first.size(), shape.end(), whole.begin() + positions_.size());
    std::vector<ArrayPtr> operands = {Read(t_, Resized(t_, source, whole))};
    for (const NdArray& positions : positions_)
      operands.push_back(Read(t_, Resized(t_, positions, first)));
    return arrays::Make({op::Gather{std::vector(positions_.size(), kNone)}, source.type(), shape,
                         std::move(operands)});
  }

  // For each axis of Elements, where NumPy has it.
  std::vector<int> Order() const {
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    if (at_.adjacent)
      std::rotate(order.begin(), order.begin() + at_.axes[0],
                  order.begin() + at_.axes[0] + first_.size());
    return order;
  }

  NdArray source;
  Shape shape;

 private:
  NdArray Checked(size_t k) {
    const ArrayPtr length = t_.ArrayOf(t_.LengthOf(source.shape()[k]));
    const ArrayPtr given = Read(t_, at_.arrays[k]);
    const ArrayPtr index = Converted(t_, {given, given->type == Type::kU64}, Type::kI64);
    const NdArray checked =
        Stored(t_, arrays::Apply(Function::kPosition, Type::kI64, {index, length},
                                 SiteOfIndex(t_, at_.axes[k])));
    // A failure goes on for a while at position 0, which must exist.
    const auto positive = [&](const ArrayPtr& count) {
      return t_.Settled(
          arrays::Apply(Function::kGreater, Type::kBool, {count, arrays::Integer(0)}));
    };
    if (t_.Varies(source.shape()[k]) || !t_.Decide(positive(length)))
      t_.StopIf(arrays::And(Not(positive(length)), positive(t_.ArrayOf(CountOf(t_, first_)))),
                "an index is outside an axis of length 0");
    return Broadcast(t_, checked, first_);
  }

  Tracer& t_;
  const Subscripted& at_;
  Shape first_;
  std::vector<NdArray> positions_;
};

void Scattered(Tracer& t, const Subscripted& at, const Object& value,
               std::optional<Function> combine) {
  RequireWritable(t, at.view);
  Gathering gathering(t, at);
  const std::vector<int> order = gathering.Order();
  Shape shown(order.size());
  std::vector<int> back(order.size());
  for (size_t axis = 0; axis < order.size(); ++axis) {
    shown[order[axis]] = gathering.shape[axis];
    back[order[axis]] = axis;
  }
  ArrayPtr stored = Fitted(t, value, at.view.type(), shown);
  for (size_t axis = 0; axis < order.size(); ++axis) gathering.shape[axis] = shown[order[axis]];
  // A copy, since the value may be part of the target.
  if (stored->rank() > 0) stored = Read(t, Rearranged(t, Stored(t, stored), back, back.size()));
  t.Add({.statement = {Scatter{gathering.Elements(), stored, combine}, ""}});
  AfterWriting(t, at.view);
}

void StoreSelected(Tracer& t, const Selection& target, const Object& value) {
  const Selection* selected = value.As<Selection>();
  if (selected != nullptr) RequireSameMask(t, target, *selected);
  const Object given =
      value.Is<Scalar>()
          ? value
          : Object{selected != nullptr ? selected->values
                                       : BesideSelection(t, AsArray(t, value), target)};
  Shape shape = target.values.shape();
  const ArrayPtr stored = Fitted(t, given, target.values.type(), shape);
  const NdArray place = Resized(t, target.values, shape);
  Write(t, place, arrays::Select(Read(t, Resized(t, target.mask, shape)), stored, Read(t, place)));
}

}  // namespace

Object GetItem(Tracer& t, const NdArray& array, const Object& index) {
  if (const Selection* selection = index.As<Selection>();
      selection != nullptr && selection->values.type() != Type::kBool)
    return {GatherSelected(t, array, *selection)};
  const Subscripted at = Subscript(t, array, index);
  if (at.arrays.empty()) return at.element ? Object{ElementOf(t, at.view)} : Object{at.view};
  if (at.masks()) {
    Selection selection = Selected(t, at);
    selection.values = Stored(t, Read(t, selection.values));
    return {selection};
  }
  const Gathering gathering(t, at);
  const NdArray gathered = Stored(t, gathering.Elements());
  if (gathered.rank() > 1)
    gathered.storage->in_c_order =
        at.axes[0] == 0 && KeepsCOrder(at.view) && std::ranges::all_of(at.arrays, KeepsCOrder);
  return {Rearranged(t, gathered, gathering.Order(), gathered.rank())};
}

void SetItem(Tracer& t, const NdArray& array, const Object& index, const Object& value) {
  const Subscripted at = Subscript(t, array, index);
  if (at.arrays.empty()) return Store(t, at.view, value);
  at.masks() ? StoreSelected(t, Selected(t, at), value) : Scattered(t, at, value, std::nullopt);
}

void AddAt(Tracer& t, const NdArray& array, const Object& index, const Object& value) {
  if (const Selection* selection = index.As<Selection>();
      selection != nullptr && selection->values.type() != Type::kBool)
    return AddAtSelected(t, array, *selection, value);
  const Subscripted at = Subscript(t, array, index);
  if (array.type() == Type::kBool)
    t.Refuse("np.add.at needs numbers; for truth values write x[index] = True");
  if (!at.arrays.empty() && !at.masks()) return Scattered(t, at, value, Function::kAdd);
  SetItem(t, array, index,
          Elementwise(t, Function::kAdd, {GetItem(t, array, index), value}, false));
}

void Store(Tracer& t, const NdArray& target, const Object& value) {
  Shape shape = target.shape();
  const ArrayPtr stored = Fitted(t, value, target.type(), shape);
  Write(t, shape == target.shape() ? target : Resized(t, target, shape), stored);
}

void StoreResult(Tracer& t, const NdArray& target, const Object& value) {
  const NdArray* array = value.As<NdArray>();
  if (array == nullptr && !value.Is<Scalar>()) AsArray(t, value);
  const auto kind = [](Type type) {
    return IsFloat(type) ? 3 : IsSigned(type) ? 2 : type == Type::kBool ? 0 : 1;
  };
  const Type type = array != nullptr ? array->type() : value.As<Scalar>()->type();
  if (kind(type) > kind(target.type()))
    t.Refuse("NumPy does not store the ", NumPyName(type), " result in place in ",
             Describe(t, {target}), "; write x = x + y, or convert with .astype()");
  if (array != nullptr && array->rank() > target.rank())
    t.Refuse("shape mismatch: a result of ", t.ShapeText(array->shape()),
             " cannot be stored in place in ", t.ShapeText(target.shape()));
  Store(t, target, value);
}

}  // namespace reprise::python
