// The compiler's front door: from a description to a checked program.
#pragma once

#include "proto/graph.pb.h"
#include "server/base/status.h"
#include "server/compiler/check/library.h"
#include "server/compiler/check/source_map.h"
#include "server/compiler/ir/array/program.h"

namespace reprise {

// An error names the file and line, the node, the statement and the cause.
absl::StatusOr<Program> Check(const v1::Graph& graph, const SourceMap& source, Library& library);

}  // namespace reprise
