// Operations on each element of numbers, arrays and selections, broadcast as NumPy does.
#pragma once

#include <vector>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// `compute` gets the operands with one shape or none, and `counts`: which elements are selected.
Object MapElements(Tracer& t, const Objects& operands,
                   absl::FunctionRef<Scalar(std::vector<Scalar>, const ArrayPtr& counts)> compute);

// A ufunc or, with `as_operator`, an operator.
Object Elementwise(Tracer& t, Function function, const Objects& operands, bool as_operator);
Object Where(Tracer& t, const Object& condition, const Object& then, const Object& otherwise);
// Always a new array or a NumPy scalar.
Object AsType(Tracer& t, const Object& operand, Type type);

// Fails in the replay unless both have selected the same elements.
void RequireSameMask(Tracer& t, const Selection& a, const Selection& b);
// `array` broadcast against the axes of the selection's values.
NdArray BesideSelection(Tracer& t, const NdArray& array, const Selection& selection);

}  // namespace reprise::python
