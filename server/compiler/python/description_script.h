// The front door for descriptions, whose `compute` nodes may be written in NumPy.
#pragma once

#include <memory>
#include <variant>

#include "server/compiler/check/source_map.h"
#include "server/compiler/python/script.h"

namespace reprise::python {

// A script if any of them is.
using Described = std::variant<Specialised, std::shared_ptr<const Script>>;

absl::StatusOr<Described> LoadDescription(const v1::Graph& graph, const SourceMap& source,
                                          ProgramLibrary& library);

}  // namespace reprise::python
