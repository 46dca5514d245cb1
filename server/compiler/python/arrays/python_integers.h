// Arithmetic on Python's constant integers, which do not wrap around.
#pragma once

#include <optional>
#include <span>

#include "server/compiler/python/arrays/object.h"

namespace reprise::python {

// Nothing unless all operands are such, and Python gives an integer or a truth value.
std::optional<Scalar> FoldIntegers(const Drafter& drafter, Function function,
                                   std::span<const Scalar> operands);

// A number as Python writes it.
Object ParseNumber(Drafter& drafter, std::string_view literal);

}  // namespace reprise::python
