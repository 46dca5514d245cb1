// FILE#WHAT, which chooses a part of a file. docs/files.md has its forms.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/formats/input_file.h"

namespace reprise::formats {

// The file and what follows its #. A # that is part of an existing file's path stays there.
std::pair<std::string, std::string> SplitSelector(const std::string& argument);

// What a selector says of a table.
struct Selector {
  // Refuses `file` if the words contradict each other.
  Selector(const InputFile& file, std::string_view text);

  // The chosen ones of `width` columns, in the order given, or all. Each of `headings` has a name
  // for each column. Refuses `file` if one is missing or ambiguous.
  std::vector<size_t> Columns(const InputFile& file, size_t width,
                              const std::vector<std::vector<std::string>>& headings) const;

  bool all = false;                  // No row or column of numbers holds labels.
  bool header = false;               // The first row does.
  std::optional<int> first_index;    // The table lists entries, with indices that count from this.
  std::vector<std::string> columns;  // Names, numbers and ranges.
};

}  // namespace reprise::formats
