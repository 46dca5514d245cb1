// The lines of numeric text, and their cells.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/input_file.h"

namespace reprise::formats {

// A line with something in it, and what was skipped since the one before.
struct TextLine {
  int64_t number = 0;
  std::string text;     // Without its comment.
  std::string comment;  // The last whole line of comment, without its mark.
  bool commented = false;
  // The line of the first empty row, unless a comment explains it; else 0.
  int64_t gap = 0;
  // The line of a lone "", which is how a single column spells an empty cell; else 0.
  int64_t empty_cell = 0;
  // The line of the first row that has separators but only empty cells; else 0.
  int64_t empty_row = 0;
};

// Skips comments and empty rows. False at the end, where `line` tells only what was skipped.
bool ReadTextLine(InputFile& file, TextLine& line);

// What separates the cells of a line: ';', '\t', ',', or ' ' for runs of white space.
char GuessSeparator(std::string_view line);

// The cells of a line, without padding and quotes. They are views of the line.
struct TextRow {
  // Refuses `file` if there are more than its max_cells().
  void Split(const InputFile& file, const TextLine& line, char separator);

  // Replaces Fortran's 3*0.5 by three cells, under the same limit.
  void ExpandRepeats(const InputFile& file, const TextLine& line);

  // Empty past the end.
  std::string_view operator[](size_t k) const { return k < cells.size() ? cells[k] : ""; }

  std::vector<std::string_view> cells;  // Up to the last that is not empty.
  size_t with_empty = 0;                // How many there are with the empty ones at the end.
  bool first_quoted = false;
  bool all_quoted = false;
};

// Whether a line of words is a title, rather than the name of one column and perhaps its unit.
bool IsTitle(const InputFile& file, const TextLine& line);

// With a point for a decimal comma, and a hyphen for the typographer's minus.
std::string Respelled(std::string_view cell);

bool IsNumber(std::string_view cell);

// A mark for a missing value, such as NA or #DIV/0!.
bool IsMissingMark(std::string_view cell);

// A number, or what has a digit before any letter and so may be a damaged one.
bool StartsLikeNumber(std::string_view cell);

}  // namespace reprise::formats
