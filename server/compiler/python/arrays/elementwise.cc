#include "server/compiler/python/arrays/elementwise.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/scalar_rules.h"
#include "server/compiler/python/arrays/views.h"

namespace reprise::python {
namespace {

constexpr char kUnknownCount[] =
    "only a replay knows how many elements x[mask] has, so it goes only with numbers, with what "
    "has no such axis, and with y[mask]; write np.where(mask, a, b)";

// Where all operands may be Python's own numbers, they are not rounded to float32.
Scalar CalculateEitherWay(Tracer& t, Function function, const std::vector<Scalar>& operands,
                          bool as_operator) {
  Scalar result = Calculate(t, function, operands, as_operator);
  ArrayPtr when = arrays::Truth(true);
  std::vector<Scalar> wide;
  for (const Scalar& operand : operands) {
    if (!operand.weak && !operand.when_weak) return result;
    if (operand.when_weak) when = arrays::And(when, operand.when_weak);
    wide.push_back(operand.when_weak ? Scalar{operand.unrounded} : operand);
  }
  if (std::ranges::all_of(operands, &Scalar::weak)) return result;
  when = t.Settled(when);
  const ArrayPtr unrounded = t.Settled(Calculate(t, function, std::move(wide), as_operator).value);
  result.value = arrays::Select(when, arrays::Cast(unrounded, result.type()), result.value);
  return result.type() == Type::kF32 ? Scalar{result.value, false, {}, when, unrounded} : result;
}

// A remainder is a position below its divisor.
void NoteBounds(Tracer& t, Function function, const Scalar& result, const Objects& operands) {
  const Scalar* divisor = operands.back().As<Scalar>();
  if (function != Function::kModulo || divisor == nullptr || !result.value->Is<op::Contents>() ||
      result.type() != Type::kI64 || divisor->type() != Type::kI64)
    return;
  const std::optional<Linear> count = t.TryForm(divisor->value);
  if (count && t.IsHost(*count) && t.Proves({.constant = 1}, *count))
    t.Bound(SymbolUnder(*result.value), {{}}, {t.Plus(*count, -1)}, {*count});
}

}  // namespace

void RequireSameMask(Tracer& t, const Selection& a, const Selection& b) {
  if (a.count != b.count || a.values.rank() - a.first != b.values.rank() - b.first)
    t.Refuse(kUnknownCount);
  if (a.epoch == b.epoch && AreIdentical({a.origin}, {b.origin})) return;
  for (int k = 0; k < a.count; ++k) {
    if (!t.Agree(a.mask.shape()[a.first + k], b.mask.shape()[b.first + k])) t.Refuse(kUnknownCount);
  }
  const Shape shape = CommonShape(t, a.mask.shape(), b.mask.shape());
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  const ArrayPtr same =
      arrays::Apply(Function::kEqual, Type::kBool,
                    {Read(t, Broadcast(t, a.mask, shape)), Read(t, Broadcast(t, b.mask, shape))});
  t.Require(t.Pin(arrays::Reduce(Reducer::kMin, same, axes)),
            "the two masks select different elements, which a program cannot pair up; use one mask "
            "on both sides");
}

NdArray BesideSelection(Tracer& t, const NdArray& array, const Selection& selection) {
  // The axis of `array` that meets the selected ones.
  const int facing =
      array.rank() - 1 - (selection.values.rank() - selection.first - selection.count);
  if (facing < 0) return array;
  if (!t.IsOne(array.shape()[facing])) t.Refuse(kUnknownCount);
  std::vector<int> along(array.rank());
  for (int axis = 0; axis < array.rank(); ++axis)
    along[axis] = axis <= facing ? axis : axis + selection.count - 1;
  return Rearranged(t, array, along, array.rank() + selection.count - 1);
}

Object MapElements(Tracer& t, const Objects& operands,
                   absl::FunctionRef<Scalar(std::vector<Scalar>, const ArrayPtr&)> compute) {
  const Selection* selection = nullptr;
  for (const Object& operand : operands) {
    const Selection* other = operand.As<Selection>();
    if (other != nullptr && selection != nullptr) RequireSameMask(t, *selection, *other);
    if (selection == nullptr) selection = other;
  }
  Objects aligned = operands;
  Shape shape;
  bool in_c_order = true;
  for (Object& operand : aligned) {
    if (operand.Is<Scalar>()) continue;
    NdArray array = operand.Is<Selection>() ? operand.As<Selection>()->values : AsArray(t, operand);
    if (selection != nullptr && !operand.Is<Selection>())
      array = BesideSelection(t, array, *selection);
    shape = CommonShape(t, shape, array.shape());
    in_c_order &= array.rank() < 2 || KeepsCOrder(array);
    operand = array.rank() == 0 ? Object{ElementOf(t, array)} : Object{array};
  }
  std::vector<Scalar> values;
  for (const Object& operand : aligned)
    values.push_back(operand.Is<Scalar>()
                         ? *operand.As<Scalar>()
                         : Scalar{Read(t, Broadcast(t, *operand.As<NdArray>(), shape))});
  const std::optional<NdArray> mask =
      selection != nullptr ? std::optional(Broadcast(t, selection->mask, shape)) : std::nullopt;
  Scalar result = compute(std::move(values), mask ? Read(t, *mask) : arrays::Truth(true));
  if (shape.empty())
    return {Scalar{t.Settled(result.value), result.weak, result.huge, result.when_weak,
                   result.unrounded}};

  if (mask && CanFail(result.value))
    result.value =
        arrays::Select(Read(t, *mask), result.value, arrays::Constant(0.0, result.type()));
  const NdArray array = Stored(t, result.value, shape);
  if (!in_c_order) array.storage->in_c_order = false;
  if (!mask) return {array};
  return {Selection{array, *mask, selection->first + array.rank() - selection->values.rank(),
                    selection->count, selection->origin, selection->epoch}};
}

Object Elementwise(Tracer& t, Function function, const Objects& operands, bool as_operator) {
  Object result =
      MapElements(t, operands, [&](const std::vector<Scalar>& values, const ArrayPtr& counts) {
        for (const Scalar& value : values) {
          if (t.watch && value.is_float() && TraitsOf(function).family == Family::kComparison)
            t.watch(value.value, counts);
        }
        return CalculateEitherWay(t, function, values, as_operator);
      });
  if (const Scalar* scalar = result.As<Scalar>()) NoteBounds(t, function, *scalar, operands);
  return result;
}

Object Where(Tracer& t, const Object& condition, const Object& then, const Object& otherwise) {
  return MapElements(
      t, {condition, then, otherwise}, [&](const std::vector<Scalar>& values, const ArrayPtr&) {
        const Type type = ResultType(std::span(values).subspan(1));
        return Scalar{arrays::Select(Converted(t, values[0], Type::kBool),
                                     Converted(t, values[1], type), Converted(t, values[2], type))};
      });
}

Object AsType(Tracer& t, const Object& operand, Type type) {
  return MapElements(t, {operand}, [&](const std::vector<Scalar>& values, const ArrayPtr&) {
    return Scalar{Converted(t, values[0], type)};
  });
}

}  // namespace reprise::python
