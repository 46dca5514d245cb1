// The parsers that we wrote, each as a function of arbitrary bytes. A function returns whether its
// input was accepted. A crash, a sanitizer's report, a hang or a broken promise is a finding.
#pragma once

#include <string_view>

namespace reprise::fuzz {

// Statements for a loop's body in a fixed graph. What follows a `$` is the loop's `until`.
bool Language(std::string_view input);

// A description in text format. This and Language go through check, plan, explain and emit.
bool Description(std::string_view input);

// A program, which has imported NumPy as np, math, and the names of reprise. Its arguments have 6
// elements along each axis, and types by the first letters of their names.
bool Python(std::string_view input);

// Three bytes that pick a reader and what is asked of it, then the contents of a file:
//   1. n, m, c: an array in a .npy, .mtx or .csv file; t, j, b: a text, JSON or binary description
//   2. the element type, 0 to 9, as in formats::Values
//   3. the rank, 0 to 4, or 5 for a sparse matrix
bool Files(std::string_view input);

}  // namespace reprise::fuzz
