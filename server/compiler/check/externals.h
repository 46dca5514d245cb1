// Checks the nodes that are not generated code, `sort` and `kernel`, and the modules.
#pragma once

#include "proto/graph.pb.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"

namespace reprise {

absl::Status CheckModules(Scope& scope, const v1::Graph& graph, const SourceMap& source);
absl::StatusOr<External> CheckSort(Scope& scope, const v1::Sort& proto);
absl::StatusOr<External> CheckKernel(Scope& scope, const v1::Kernel& proto);

}  // namespace reprise
