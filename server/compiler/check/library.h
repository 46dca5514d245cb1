// How the checker reaches the operations that it does not know itself.
#pragma once

#include "proto/graph.pb.h"
#include "server/base/status.h"
#include "server/compiler/check/scope.h"
#include "server/compiler/check/source_map.h"
#include "server/compiler/ir/array/library_call.h"

namespace reprise {

// Serves one call of Check at a time. On failure, scope.place() says where the cause is.
class Library {
 public:
  virtual ~Library() = default;

  // Checks what the graph declares for the operations. Each round of Check calls it once, after
  // the parameters and buffers and before any node, and it forgets the round before.
  virtual absl::Status Declare(Scope& scope, const v1::Graph& graph, const SourceMap& source) = 0;

  // Checks a node of a kind that the compiler does not know.
  virtual absl::StatusOr<LibraryCall> CheckCall(Scope& scope, const v1::Node& node) = 0;
};

}  // namespace reprise
