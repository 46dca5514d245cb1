// Which member of an archive is meant.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/formats/input_file.h"

namespace reprise::formats {

// The members' paths as messages show them, in their order. Reads `file` to its end.
std::vector<std::string> ListMembers(InputFile& file);

// The position of the member whose path or name is `wanted`, with or without its extension. If that
// is empty: of the only member, or of the .mtx that is named like the archive. Else refuses `file`.
size_t ChooseMember(const InputFile& file, const std::vector<std::string>& members,
                    std::string_view wanted);

}  // namespace reprise::formats
