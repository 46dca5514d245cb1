// Finds the file and line of a description's field, for messages.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "proto/piece_key.h"
#include "server/base/status.h"

namespace reprise {

// Names the line and the node of a part of a field's text, which must point into that text.
using Locator = std::function<std::string(std::string_view part)>;

struct SourceMap {
  std::string file;
  std::map<std::string, int, std::less<>> lines;  // by field path: "nodes[1].loop.until"

  // "cg.txtpb:14: " for the field, or for the nearest one around it that has a line. `offset` is
  // a position in the field's text, which may be written over several lines.
  std::string Locate(std::string_view path, size_t offset = 0) const {
    if (file.empty()) return "";
    const std::string name = absl::Utf8SafeCEscape(file.substr(0, 200));
    if (auto piece = lines.upper_bound(PieceKey(path, offset));
        piece != lines.begin() && (--piece)->first >= PieceKey(path, 0))
      return absl::StrCat(name, ":", piece->second, ": ");
    for (; !path.empty();
         path = path.substr(0, path.rfind('.') == path.npos ? 0 : path.rfind('.'))) {
      if (const auto line = lines.find(path); line != lines.end())
        return absl::StrCat(name, ":", line->second, ": ");
    }
    return name + ": ";
  }
};

}  // namespace reprise
