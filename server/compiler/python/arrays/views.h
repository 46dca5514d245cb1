// Views of arrays, all of which stay inside their memory.
#pragma once

#include <vector>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// What becomes of one axis: its position is `start`, plus `step` times the new axis `along`, if
// any.
struct AxisMap {
  int along = kNone;
  int64_t step = 1;
  Linear start = {};
};

// The caller makes sure that all positions are in range.
NdArray Mapped(Tracer& t, const NdArray& array, const std::vector<AxisMap>& axes,
               const Shape& shape);

// To a shape that Tracer::CommonDim has given, with new axes in front.
NdArray Broadcast(Tracer& t, const NdArray& array, const Shape& shape);
// The shape of an element-wise operation.
Shape CommonShape(Tracer& t, const Shape& a, const Shape& b);

// Axis k runs along the axis along[k] of the result, which has `rank` axes. Those that none runs
// along have length 1. An axis of length 1 may be dropped by kNone.
NdArray Rearranged(Tracer& t, const NdArray& array, const std::vector<int>& along, int rank);

// Whether NumPy would lay out in C order what is computed from it.
bool KeepsCOrder(const NdArray& array);

// As np.reshape. With `as_ravel`, NumPy copies whatever is not contiguous.
NdArray Reshaped(Tracer& t, const NdArray& array, const Shape& shape, bool as_ravel);

// The number of its elements.
Linear CountOf(Tracer& t, const Shape& shape);

}  // namespace reprise::python
