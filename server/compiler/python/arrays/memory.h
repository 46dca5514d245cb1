// Makes, reads and writes arrays.
#pragma once

#include <optional>

#include "server/compiler/python/arrays/object.h"
#include "server/compiler/python/arrays/tracer.h"

namespace reprise::python {

// All that `symbol` holds, or the part of it that `shape` covers.
NdArray ArrayIn(Tracer& t, int symbol, const Shape& shape);
// The same for any symbol that is no matrix. A complex one gives its two halves.
Object ObjectIn(Tracer& t, int symbol);
// It holds anything.
NdArray NewArray(Tracer& t, Type type, const Shape& shape);
// A new array with `value` in it, which has that shape or none.
NdArray Stored(Tracer& t, const ArrayPtr& value, const Shape& shape);
inline NdArray Stored(Tracer& t, const ArrayPtr& value) { return Stored(t, value, value->shape); }
// What an operation gives: a new array, or a NumPy scalar if `value` has no axes.
Object Result(Tracer& t, const ArrayPtr& value);

// `view`, but of that symbol.
ArrayPtr Rebased(const Tracer& t, const ArrayPtr& view, int symbol);
// Its elements as they are now. It must be used before anything is written.
ArrayPtr Read(const Tracer& t, const NdArray& array);
// The element of an array without axes.
Scalar ElementOf(Tracer& t, const NdArray& array);

// Thrown where a storage that is lent to a Rotation is used.
struct LentStorageIsUsed {
  const Storage* storage;
};

void RequireWritable(const Tracer& t, const NdArray& target);
// `value` has the target's type, and its shape or none.
void Write(Tracer& t, const NdArray& target, const ArrayPtr& value);
// Passes a write on to the storages that share the target's.
void AfterWriting(Tracer& t, const NdArray& target);
// Has two storages share, under Python, whenever `when` holds.
void Share(const StoragePtr& a, const StoragePtr& b, const ArrayPtr& when, bool alike);

// An array as it is, or a new one from a number or from nested tuples and lists. Without `type`,
// NumPy's choice.
NdArray AsArray(Tracer& t, const Object& object, std::optional<Type> type = std::nullopt);

}  // namespace reprise::python
