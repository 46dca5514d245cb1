// Checks a description's parameters and buffers.
#pragma once

#include "proto/graph.pb.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"

namespace reprise {

// Declares them in `scope`, with the extents that their shapes name. On failure, scope.place()
// says where the cause is.
absl::Status CheckDeclarations(Scope& scope, const v1::Graph& graph, const SourceMap& source);

absl::StatusOr<Type> TypeFromProto(int type);

}  // namespace reprise
