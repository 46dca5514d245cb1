// Checks a description's nodes, loops and branches.
#pragma once

#include "proto/graph.pb.h"
#include "server/compiler/check/library.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"

namespace reprise {

// Fills in scope.program.nodes, as listed. On failure, scope.place() says where the cause is.
absl::Status CheckNodes(Scope& scope, const v1::Graph& graph, const SourceMap& source,
                        Library& library);

}  // namespace reprise
