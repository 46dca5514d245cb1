// The compiler's front door: from a description to a checked program.
#pragma once

#include "proto/graph.pb.h"
#include "server/base/status.h"
#include "server/compiler/check/foreign.h"
#include "server/compiler/check/library.h"
#include "server/compiler/check/source_map.h"
#include "server/compiler/ir/array/program.h"

namespace reprise {

// A newer client's field would otherwise be ignored without a word.
absl::Status RefuseUnknownFields(const google::protobuf::Message& message);

// An error names the file and line, the node, the statement and the cause.
absl::StatusOr<Program> Check(const v1::Graph& graph, const SourceMap& source, Library& library,
                              Foreign* foreign = nullptr);

}  // namespace reprise
