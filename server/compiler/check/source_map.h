// Finds the file and line of a description's field, for messages.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "server/base/status.h"

namespace reprise {

struct SourceMap {
  std::string file;
  std::map<std::string, int, std::less<>> lines;  // by field path: "nodes[1].loop.until"

  // "cg.txtpb:14: " for the field, or for the nearest one around it that has a line.
  std::string Locate(std::string_view path) const {
    if (file.empty()) return "";
    const std::string name = absl::Utf8SafeCEscape(file.substr(0, 200));
    for (; !path.empty();
         path = path.substr(0, path.rfind('.') == path.npos ? 0 : path.rfind('.'))) {
      if (const auto line = lines.find(path); line != lines.end())
        return absl::StrCat(name, ":", line->second, ": ");
    }
    return name + ": ";
  }
};

}  // namespace reprise
