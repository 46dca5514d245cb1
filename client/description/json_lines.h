// Finds the lines of a JSON description's fields, which protobuf's parser does not report.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace reprise::client {

// The line, from 1, on which each value starts, by a path such as "nodes[1].loop.max_iterations".
// Protobuf must have accepted the text.
std::map<std::string, int> JsonLines(std::string_view text);

}  // namespace reprise::client
