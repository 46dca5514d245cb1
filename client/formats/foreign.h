// Formats that are not read.
#pragma once

#include <string>
#include <vector>

#include "client/formats/input_file.h"

namespace reprise::formats {

// Refuses a file that is binary, or text of another format, and says what to save it as.
void RefuseForeign(InputFile& file);

// The same for an archive that is a spreadsheet.
void RefuseForeignArchive(const InputFile& file, const std::vector<std::string>& members);

}  // namespace reprise::formats
