#include "server/compiler/python/arrays/selections.h"

#include <algorithm>

#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/indexing.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/views.h"

namespace reprise::python {
namespace {

Object OrZero(Tracer& t, const Selection& selection, const Object& values) {
  return Where(t, {selection.mask}, values, TruthObject(false));
}

}  // namespace

Selection SelectedLike(Tracer& t, const Selection& like, const NdArray& values) {
  std::vector<AxisMap> axes(like.mask.rank());
  for (int axis = like.first; axis < like.first + like.count; ++axis) axes[axis].along = axis;
  return {values,      Mapped(t, like.mask, axes, values.shape()),
          like.first,  like.count,
          like.origin, like.epoch};
}

Selection GatherSelected(Tracer& t, const NdArray& array, const Selection& index) {
  return SelectedLike(t, index, AsArray(t, GetItem(t, array, OrZero(t, index, {index.values}))));
}

void AddAtSelected(Tracer& t, const NdArray& array, const Selection& index, const Object& value) {
  const Selection* selected = value.As<Selection>();
  if (array.rank() != 1 || (selected == nullptr && !value.Is<Scalar>()))
    t.Refuse(
        "np.add.at with k[mask] adds a number or y[mask] to a vector; else write np.where(mask, y, "
        "0)");
  if (selected != nullptr) RequireSameMask(t, index, *selected);
  AddAt(t, array, OrZero(t, index, {index.values}),
        OrZero(t, index, selected != nullptr ? Object{selected->values} : value));
}

std::optional<Selection> SubscriptSelected(Tracer& t, const Selection& selection,
                                           const Object& index) {
  const Objects* given = Tagged(index, Tuple::kPlain);
  const Objects* first =
      given != nullptr && !given->empty() ? Tagged(given->front(), Tuple::kSlice) : nullptr;
  const auto is_plain = [](const Object& entry) {
    return entry.Is<None>() || entry.Is<Scalar>() || Tagged(entry, Tuple::kSlice) != nullptr;
  };
  if (selection.first != 0 || first == nullptr || !std::ranges::all_of(*first, &Object::Is<None>) ||
      !std::ranges::all_of(*given, is_plain))
    return std::nullopt;
  Objects entries = *given;
  entries.insert(entries.begin(), selection.count - 1, given->front());
  return SelectedLike(t, selection,
                      AsArray(t, GetItem(t, selection.values, TupleObject(t, std::move(entries)))));
}

}  // namespace reprise::python
