// What can be done with `x[mask]` other than element by element.
#pragma once

#include <optional>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// array[k[mask]]
Selection GatherSelected(Tracer& t, const NdArray& array, const Selection& index);

// np.add.at(array, k[mask], value)
void AddAtSelected(Tracer& t, const NdArray& array, const Selection& index, const Object& value);

// x[mask][:, ...], where the rest of the subscript has no arrays. Nothing for any other.
std::optional<Selection> SubscriptSelected(Tracer& t, const Selection& selection,
                                           const Object& index);

// A selection of `values`, whose first axes are those that the mask of `like` covers.
Selection SelectedLike(Tracer& t, const Selection& like, const NdArray& values);

}  // namespace reprise::python
