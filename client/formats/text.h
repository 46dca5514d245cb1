// Numeric text: a table with commas, semicolons, tabs or spaces between its cells.
#pragma once

#include "client/formats/array.h"
#include "client/formats/input_file.h"
#include "client/formats/output_file.h"

namespace reprise::formats {

// A dense matrix with the element type of `like`. Comments, empty rows and headings above the
// numbers are skipped. What could be read in two ways is refused.
Array ReadText(InputFile& file, const Values& like);

// Takes a dense array of at most two axes. A vector is written as a column.
void WriteText(OutputFile& file, const Array& array, char separator);

}  // namespace reprise::formats
