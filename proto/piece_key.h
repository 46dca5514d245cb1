// A field's text may be written as several strings, each on a line of its own.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace reprise {

// The key in LoadGraph.lines of the string that starts `offset` bytes into the field at `path`.
// The keys of one field sort as their offsets do.
inline std::string PieceKey(std::string_view path, size_t offset) {
  constexpr size_t kDigits = 20;
  const std::string digits = std::to_string(offset);
  return std::string(path) + "@" + std::string(kDigits - digits.size(), '0') + digits;
}

}  // namespace reprise
