// In text format, adjacent strings are joined with nothing between them, though they look like
// lines.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reprise::client {

struct StringPiece {
  size_t offset;  // in the joined text
  int line;       // from 1
};
using StringPieces = std::vector<StringPiece>;

// The runs of strings in a valid description, by the line and column, from 0, at which each starts.
std::map<std::pair<int, int>, StringPieces> FindStringPieces(std::string_view description);

struct Swallowed {
  int line;
  std::string_view by;  // for a message
};
// The first piece of `text` that looks like a line of its own, but is taken into the comment or the
// one-line block before it. `comment` is what starts one.
std::optional<Swallowed> FindSwallowedPiece(std::string_view text, const StringPieces& pieces,
                                            std::string_view comment);

}  // namespace reprise::client
