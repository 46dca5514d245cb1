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

// It also has the operations that only library/ names.
class ProgramLibrary : public Library {
 public:
  // Where the routine should take the place of generated code: above a size, and up to a batch.
  struct Reach {
    int64_t size = INT64_MAX;
    int64_t batch = INT64_MAX;
  };
  virtual Reach ReachOf(std::string_view routine) const = 0;
  // These two give null for an unknown name. A routine reads and writes all its arrays.
  virtual std::shared_ptr<const Callee> Routine(std::string_view name,
                                                const std::vector<Symbol>& arrays) const = 0;
  virtual std::shared_ptr<const Callee> SetUpNamed(std::string_view name) const = 0;
};

}  // namespace reprise
