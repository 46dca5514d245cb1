// Tells the titles and headers of numeric text from its data, by its first lines.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "client/formats/input_file.h"
#include "client/formats/text/text_row.h"

namespace reprise::formats {

struct TableTop {
  char separator = ' ';
  std::vector<TextLine> headings;  // The titles and headers.
  // The first rows of data: at least four, unless the file has ended. Never empty.
  std::deque<TextLine> rows;
  std::optional<TextLine> end;  // What follows the last row, if the file has ended.
};

// The table starts at the first line that begins like a number, or that has one and is as wide as
// the rows below. With `header`, that line is a header, unless one stands above it.
TableTop ReadTableTop(InputFile& file, bool header);

}  // namespace reprise::formats
