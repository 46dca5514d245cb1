// Gathers the Python modules of a graph. Failures are thrown as Error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "proto/graph.pb.h"

namespace reprise::client {

// FILE.py or FILE.py:FUNCTION.
struct ProgramPath {
  explicit ProgramPath(const std::filesystem::path& given);

  std::filesystem::path file;
  std::string function;
};

// The program in `text`, with what it imports from beside `path`, if that is not empty.
v1::Graph ProgramOf(std::string_view text, const ProgramPath& path);

// Reads the sources that are files, and what they import from beside them.
void InlineSources(const std::filesystem::path& folder, std::string_view where, v1::Graph& graph);

}  // namespace reprise::client
