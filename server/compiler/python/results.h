// What a program's entry returns becomes buffers.
#pragma once

#include "server/compiler/python/entry.h"

namespace reprise::python {

// Traces the entry, and adds its results to the program and to `signature`.
//
// Signature.returns is one of these:
//   null, or a string
//   {"buffer": NAME, "kind": "array" | "scalar" | "bool" | "int" | "float", "lengths": [NAME, ...]}
//   {"tuple": [...]}, {"list": [...]}, {"dict": [{"tuple": [KEY, VALUE]}, ...]}
//   {"if": NAME, "then": ..., "else": ...}, by that buffer; without "else" it is None
// A buffer that is one of the entry's parameters also has "argument": true.
// With `lengths`, only that much of the array counts. Those and `if` are only for reprise.jit.
void RunAndExport(Interpreter& interpreter, Entry& entry, v1::Signature& signature);

}  // namespace reprise::python
