// Source graphs: building them, and the rules for what may be instantiated.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "tests/sim/program.h"
#include "tests/sim/result.h"

namespace reprise::sim {

// All source graphs of a device. Thread-safe.
class Graphs {
 public:
  using Dependencies = std::span<const CUgraphNode>;

  CUgraph Create();
  // Its bodies and conditional handles go with it.
  Result Destroy(CUgraph graph);

  Result CreateCondition(CUgraph graph, std::optional<unsigned> default_value,
                         CUgraphConditionalHandle* handle);
  Result AddEmpty(CUgraph graph, Dependencies dependencies, CUgraphNode* node);
  Result AddKernel(CUgraph graph, Dependencies dependencies, KernelNode kernel, CUgraphNode* node);
  Result AddLibrary(CUgraph graph, Dependencies dependencies, LibraryNode work, CUgraphNode* node);
  // Sets `params.phGraph_out`, which is valid as long as the graph.
  Result AddConditional(CUgraph graph, Dependencies dependencies,
                        CUDA_CONDITIONAL_NODE_PARAMS& params, CUgraphNode* node);
  // Refuses a grid that the device cannot hold at once.
  Result SetCooperative(CUgraphNode node, bool cooperative);

  // Validates the graph and copies it. Later changes to the graph do not reach the copy.
  Result Snapshot(CUgraph graph, Program* program) const;
  // Records that `executable` was instantiated from the graph. A graph with a conditional node is
  // refused while an earlier one lives.
  Result Claim(CUgraph graph, const std::shared_ptr<void>& executable);

  // How many there are, without bodies.
  int64_t size() const;

 private:
  struct Condition {
    std::optional<unsigned> default_value;
    bool used = false;
  };

  struct Graph {
    // The graph that holds the conditional node of which this is a body, or null.
    Graph* parent = nullptr;
    std::shared_ptr<NodeList> nodes = std::make_shared<NodeList>();
    std::map<CUgraphConditionalHandle, Condition> conditions;
    // One array for each conditional node.
    std::vector<std::vector<CUgraph>> bodies;
    std::weak_ptr<void> executable;
  };

  Result Add(CUgraph graph, Dependencies dependencies, Node node, CUgraphNode* handle)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Result CollectConditions(const Graph& graph, Conditions* conditions) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Erase(CUgraph graph) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  std::map<CUgraph, Graph> graphs_ ABSL_GUARDED_BY(mutex_);
  int64_t roots_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace reprise::sim
