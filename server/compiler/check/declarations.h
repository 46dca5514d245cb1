// Checks a description's parameters and buffers.
#pragma once

#include "proto/graph.pb.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"

namespace reprise {

// Declares them in `scope`, with the extents that their shapes name. On failure, scope.place()
// says where the cause is.
absl::Status CheckDeclarations(Scope& scope, const v1::Graph& graph, const SourceMap& source);

// One size of a shape. It declares the names in it that are new, as extents.
absl::StatusOr<int> CheckDim(Scope& scope, std::string_view text);

// Gives a sparse buffer, whose shape is set, its parts.
void AddParts(Scope& scope, int id);

absl::StatusOr<Type> TypeFromProto(int type);

// Ends the shape of a dense symbol, if it is complex.
void AddAxisOfParts(Scope& scope, int id);

}  // namespace reprise
