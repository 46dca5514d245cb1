// Tells the titles and headers of numeric text from its data, by its first lines.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "client/formats/input_file.h"
#include "client/formats/text/selector.h"
#include "client/formats/text/text_row.h"

namespace reprise::formats {

struct TableTop {
  char separator = ' ';
  std::vector<TextLine> headings;  // The titles and headers.
  // The first rows of data: at least four, unless the file has ended or they are very long.
  // Never empty.
  std::deque<TextLine> rows;
  std::optional<TextLine> end;  // What follows the last row, if the file has ended.
};

// The table starts at the first line that begins like a number, or that has one and is as wide as
// the rows below. That line is a header if the selector says so, or if it is all quoted above
// plain numbers, unless a header stands above it.
TableTop ReadTableTop(InputFile& file, const Selector& selector);

}  // namespace reprise::formats
