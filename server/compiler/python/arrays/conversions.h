// NumPy 2's rules for types. Here a Scalar's value may have axes.
#pragma once

#include <span>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// np.promote_types
Type Promote(Type a, Type b);
// np.result_type, in which Python's own numbers give way.
Type ResultType(std::span<const Scalar> operands);

// As a store or `astype` converts: NumPy's integers wrap around, but Python's must fit.
ArrayPtr Converted(Tracer& t, const Scalar& operand, Type type);

// A number, or an array without axes, as an I64. `role` names it in a refusal.
ArrayPtr IntegerOf(Tracer& t, const Object& object, std::string_view role);

}  // namespace reprise::python
