#include "server/compiler/python/arrays/subscripts.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/views.h"

namespace reprise::python {
namespace {

ArrayPtr IsBelow(const ArrayPtr& a, const ArrayPtr& b) {
  return arrays::Apply(Function::kLess, Type::kBool, {a, b});
}

AxisMap AtPosition(Tracer& t, const Object& index, int dim, int axis) {
  if (const Scalar* scalar = index.As<Scalar>(); scalar != nullptr && scalar->type() == Type::kBool)
    t.Refuse("a single truth value is no index; convert it with int()");
  const Linear given = t.FormOf(IntegerOf(t, index, "an index"));
  const Linear length = t.LengthOf(dim);
  const Linear position = t.Proves(given, {.constant = -1}) ? t.Sum(given, 1, length) : given;
  if (t.Proves({}, position) && t.Proves(position, t.Plus(length, -1))) return {.start = position};

  const ArrayPtr checked =
      t.Pin(arrays::Apply(Function::kPosition, Type::kI64, {t.ArrayOf(given), t.ArrayOf(length)},
                          SiteOfIndex(t, axis)));
  // A failure goes on for a while at position 0, which must exist.
  const auto has_any = [&](const Linear& count) {
    return t.Settled(IsBelow(arrays::Integer(0), t.ArrayOf(count)));
  };
  if (t.Varies(dim) || !t.Decide(has_any(length)))
    t.If(Not(has_any(length)), [&] { t.Add({.kind = Item::kJump}); });
  const Linear start = t.FormOf(checked);
  t.Relies({}, start);
  t.Relies(start, t.Plus(length, -1));
  return {.start = start};
}

// Adds the slice's length to `shape`.
AxisMap Sliced(Tracer& t, const Objects& slice, int dim, Shape& shape) {
  AxisMap map = {.along = static_cast<int>(shape.size())};
  if (std::ranges::all_of(slice, &Object::Is<None>)) {
    shape.push_back(dim);
    return map;
  }
  if (!slice[2].Is<None>())
    map.step = t.Constant(IntegerOf(t, slice[2], "a slice's step"), "a slice's step");
  constexpr int64_t kLongestStep = int64_t{1} << 48;
  if (map.step == 0) t.Refuse("a slice's step cannot be 0");
  map.step = std::clamp(map.step, -kLongestStep, kLongestStep);
  const bool rises = map.step > 0;
  const Linear length = t.LengthOf(dim);
  const Linear low = {.constant = rises ? 0 : -1};
  const Linear high = t.Sum(length, 1, low);
  // Counted from the start, and kept between two forms.
  const auto bound = [&](const Object& given, const Linear& least, const Linear& most) {
    const Linear index = t.FormOf(IntegerOf(t, given, "a slice's bound"));
    if (t.Proves({}, index))
      return t.Least(least.IsNumber() && least.constant <= 0 ? index : t.Greatest(index, least),
                     most);
    const ArrayPtr plain = t.ArrayOf(index);
    const Linear wrapped = t.Sum(index, 1, length);
    return t.Least(t.Greatest(t.Proves(index, {.constant = -1})
                                  ? wrapped
                                  : t.FormOf(arrays::Select(IsBelow(plain, arrays::Integer(0)),
                                                            t.ArrayOf(wrapped), plain)),
                              least),
                   most);
  };
  map.start = slice[0].Is<None>() ? (rises ? low : high) : bound(slice[0], low, high);
  const Linear stop = slice[1].Is<None>() ? (rises ? high : low)
                      : rises             ? bound(slice[1], map.start, high)
                                          : bound(slice[1], low, map.start);
  t.Relies(low, rises ? map.start : stop);
  t.Relies(rises ? stop : map.start, high);
  t.Relies(low, map.start);
  t.Relies(map.start, high);
  Linear count = rises ? t.Sum(stop, -1, map.start) : t.Sum(map.start, -1, stop);
  t.Relies({}, count);
  if (const int64_t stride = std::abs(map.step); stride > 1) {
    const Object steps = Elementwise(
        t, Function::kFloorDivide,
        {WeakObject(t.ArrayOf(t.Plus(count, stride - 1))), IntegerObject(stride)}, true);
    const Linear span = std::exchange(count, t.FormOf(steps.As<Scalar>()->value));
    t.Relies(t.Sum({.constant = 1 - stride}, stride, count), span);
  }
  shape.push_back(t.DimOf(count, dim));
  return map;
}

// How many axes it uses up.
int AxesOf(const Object& entry) {
  if (entry.Is<None>() || entry.Is<Ellipsis>()) return 0;
  const NdArray* array = entry.As<NdArray>();
  return array != nullptr && array->type() == Type::kBool ? array->rank() : 1;
}

}  // namespace

int SiteOfIndex(Tracer& t, int axis) {
  return t.NewSite(absl::StrCat("index $0 is outside axis ", axis, ", which has length $1"));
}

Subscripted Subscript(Tracer& t, const NdArray& array, const Object& index) {
  const Objects* tuple = Tagged(index, Tuple::kPlain);
  Objects entries = tuple != nullptr ? *tuple : Objects{index};
  int used = 0;
  for (Object& entry : entries) {
    if (const Objects* items = SequenceIn(entry))
      entry = {AsArray(t, entry, items->empty() ? std::optional(Type::kI64) : std::nullopt)};
    if (entry.Is<Selection>()) AsArray(t, entry);
    if (const NdArray* given = entry.As<NdArray>(); given != nullptr && given->rank() == 0)
      entry = {ElementOf(t, *given)};
    used += AxesOf(entry);
  }
  const int ellipses = std::ranges::count_if(entries, &Object::Is<Ellipsis>);
  if (used > array.rank() || ellipses > 1) t.Refuse("too many indices for ", Describe(t, {array}));
  if (ellipses == 0 && used < array.rank()) entries.push_back({Ellipsis()});

  Subscripted out = {.view = array, .element = std::ranges::all_of(entries, &Object::Is<Scalar>)};
  std::vector<AxisMap> axes;
  Shape shape;
  const auto keep = [&](int count) {
    for (; count > 0; --count) {
      shape.push_back(array.shape()[axes.size()]);
      axes.push_back({.along = static_cast<int>(shape.size()) - 1});
    }
  };
  int runs = 0;  // of arrays and integers
  bool advanced = false;
  for (const Object& entry : entries) {
    const bool was_advanced = std::exchange(advanced, entry.Is<Scalar>() || entry.Is<NdArray>());
    runs += advanced && !was_advanced;
    if (entry.Is<None>()) {
      shape.push_back(t.ConstantDim(1));
    } else if (entry.Is<Ellipsis>()) {
      keep(array.rank() - used);
    } else if (const Objects* slice = Tagged(entry, Tuple::kSlice)) {
      axes.push_back(Sliced(t, *slice, array.shape()[axes.size()], shape));
    } else if (const NdArray* given = entry.As<NdArray>()) {
      if (IsFloat(given->type()))
        t.Refuse("an index must hold integers, not ", NumPyName(given->type()),
                 "; convert it with .astype(int)");
      if (!out.arrays.empty() && (out.masks() || given->type() == Type::kBool))
        t.Refuse("a mask must be the only array in a subscript; combine masks with & first");
      out.arrays.push_back(*given);
      out.axes.push_back(shape.size());
      keep(AxesOf(entry));
    } else {
      axes.push_back(AtPosition(t, entry, array.shape()[axes.size()], axes.size()));
    }
  }
  out.adjacent = runs <= 1;
  out.view = Mapped(t, array, axes, shape);
  return out;
}

}  // namespace reprise::python
