// The operations whose elements depend on more than one of an operand's.
#pragma once

#include <vector>

#include "server/compiler/check/library.h"
#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// Of an array or a selection, over rising `axes`. It keeps the operand's type, but for a position.
Object Reduction(Tracer& t, Reducer reducer, const Object& operand, std::vector<int> axes);

// As op::Contract, with a result of `rank` axes, along which an operand may be broadcast.
Object Contraction(Tracer& t, const NdArray& a, const NdArray& b, const op::Contract& labels,
                   int rank);
// The matrix, or its transpose, times a vector or a dense matrix.
NdArray SparseProduct(Tracer& t, Matrix matrix, bool transposed, const NdArray& dense);
NdArray SparseDiagonal(Tracer& t, Matrix matrix, int length);

// 0, 1, 2, ...
NdArray Counting(Tracer& t, int dim);
NdArray Rolled(Tracer& t, const NdArray& array, const ArrayPtr& shift, int axis);

// These two take vectors whose length the host knows, and cannot be inside a `prange`.
NdArray RunningSums(Tracer& t, const NdArray& vector);
// Copies of the columns, in the stable order of the first `keys`.
std::vector<NdArray> Sorted(Tracer& t, ProgramLibrary& library, const std::vector<NdArray>& columns,
                            int keys);

}  // namespace reprise::python
