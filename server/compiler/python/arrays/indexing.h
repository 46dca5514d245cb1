// array[index], on either side of an assignment.
#pragma once

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

Object GetItem(Tracer& t, const NdArray& array, const Object& index);
void SetItem(Tracer& t, const NdArray& array, const Object& index, const Object& value);
// np.add.at
void AddAt(Tracer& t, const NdArray& array, const Object& index, const Object& value);

// target[...] = value
void Store(Tracer& t, const NdArray& target, const Object& value);
// The same for the result of an operation in place, which may not be of a higher kind.
void StoreResult(Tracer& t, const NdArray& target, const Object& value);

}  // namespace reprise::python
