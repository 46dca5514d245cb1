// Takes a subscript apart, and applies its integers, slices and new axes.
#pragma once

#include <optional>
#include <vector>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

struct Subscripted {
  NdArray view;          // with the axes that arrays index left whole
  bool element = false;  // it is an integer for each axis
  // The arrays of integers, or the one mask, and the axis of `view` at which each starts.
  std::vector<NdArray> arrays = {};
  std::vector<int> axes = {};
  bool adjacent = true;  // no slice stands between two of the arrays and integers

  bool masks() const { return !arrays.empty() && arrays[0].type() == Type::kBool; }
};

Subscripted Subscript(Tracer& t, const NdArray& array, const Object& index);

// The site of an index that is outside that axis.
int SiteOfIndex(Tracer& t, int axis);

}  // namespace reprise::python
