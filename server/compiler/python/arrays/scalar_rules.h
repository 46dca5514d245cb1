// The type and the value of one element of a ufunc, or of an operator of Python's own numbers.
#pragma once

#include <vector>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// The operands' values may have axes, which must agree. With `as_operator`, Python's own numbers
// give one, by Python's rules.
Scalar Calculate(Tracer& t, Function function, std::vector<Scalar> operands, bool as_operator);

}  // namespace reprise::python
