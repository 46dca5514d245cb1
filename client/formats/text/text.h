// Numeric text: a table with commas, semicolons, tabs or spaces between its cells.
#pragma once

#include <string_view>

#include "client/formats/array.h"
#include "client/formats/declaration.h"
#include "client/formats/input_file.h"
#include "client/formats/output_file.h"

namespace reprise::formats {

// An array with the declared element type, by the rules of docs/files.md: a vector if one is
// declared, else a matrix, which is sparse if the table lists entries. What could be read in two
// ways is refused.
Array ReadText(InputFile& file, std::string_view selector, const Declaration& declared);

// Takes a dense array of at most two axes. A vector is written as a column.
void WriteText(OutputFile& file, const Array& array, char separator);

}  // namespace reprise::formats
