// Pieces of a file for messages.
#pragma once

#include <string>
#include <string_view>

namespace reprise::formats {

// `text` as UTF-8, with U+FFFD for each control character and each byte that is not UTF-8.
std::string Printable(std::string_view text);

// The same, cut short and in quotes.
std::string Quote(std::string_view text);

}  // namespace reprise::formats
