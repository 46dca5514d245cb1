// The Matrix Market exchange format (.mtx), without complex numbers.
#pragma once

#include "client/formats/array.h"
#include "client/formats/input_file.h"
#include "client/formats/output_file.h"

namespace reprise::formats {

// A matrix with the element type of `like`: sparse from a coordinate file, dense from an array
// file. The missing half of a symmetric or skew-symmetric one is filled in, and both
// halves must agree if it has them.
Array ReadMatrixMarket(InputFile& file, const Values& like, bool open);

// Takes at most two axes. A vector is written as n by 1, and a scalar as 1 by 1.
void WriteMatrixMarket(OutputFile& file, const Array& array);

}  // namespace reprise::formats
