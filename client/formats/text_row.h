// Splits one line of numeric text into its cells.
#pragma once

#include <string_view>
#include <vector>

namespace reprise::formats {

// The line without its comment. A spreadsheet's error value, such as #N/A, is no comment.
std::string_view StripComment(std::string_view line);

// What separates the cells of a line: ';', '\t', ',', or ' ' for runs of white space.
char GuessSeparator(std::string_view line);

// The cells of a line, without padding and quotes. They are views of the line.
struct TextRow {
  // Empty cells at either end are left out, so a row with nothing in it has none.
  std::vector<std::string_view> cells;
  // How many were left out at the start.
  size_t indent = 0;

  void Split(std::string_view line, char separator);
};

}  // namespace reprise::formats
