// The parsed modules of a program, and those that are built in.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "proto/graph.pb.h"
#include "server/compiler/python/syntax/tree.h"

namespace reprise::python {

// Immutable.
struct ParsedModule {
  // A text that cannot be cut into statements becomes one that is invalid.
  ParsedModule(std::string label, std::string text, int skipped_lines);
  ParsedModule(const ParsedModule&) = delete;
  ParsedModule& operator=(const ParsedModule&) = delete;

  const std::string label;  // empty if messages leave it out
  const std::string text;
  const int skipped_lines;
  Tree tree;
  bool built_in = false;
  bool lists_loops = true;   // results have its outermost plain loops
  std::string package = {};  // that relative imports start from
};

using ParsedModules = std::map<std::string, std::shared_ptr<const ParsedModule>, std::less<>>;

// Throws Refusal.
ParsedModules ParseSources(const v1::Graph& graph);

// The module that `importer` means by a name, which may start with dots.
std::string AbsoluteName(const ParsedModule& importer, std::string_view name);

// The files of library/, by their stems; those of library/linalg by the names that programs import.
const ParsedModules& BuiltInModules();

// The one of those that a program imports under that name. Empty if there is none.
std::string_view BuiltInName(std::string_view imported);

}  // namespace reprise::python
