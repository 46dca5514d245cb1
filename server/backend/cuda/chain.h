// Appends nodes to a CUDA graph, each after the last.
#pragma once

#include <cuda.h>

#include <array>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/backend/cuda/device.h"
#include "server/base/status.h"

namespace reprise::cuda {

// After a failure the graph is fit only to be destroyed.
class Chain {
 public:
  using Nodes = std::vector<CUgraphNode>;
  using Size = std::array<unsigned, 3>;

  // The first node follows all of `after`.
  Chain(const Device& device, CUgraph graph, Nodes after = {})
      : device_(&device), graph_(graph), tails_(std::move(after)) {}

  CUgraph graph() const { return graph_; }
  // What the next node follows.
  const Nodes& tails() const { return tails_; }
  // Whether a node other than a join has been added.
  bool has_work() const { return has_work_; }

  // `arguments` point to the kernel's, which are copied.
  absl::Status AddKernel(CUfunction function, Size grid, Size block, unsigned shared_bytes,
                         void** arguments);
  absl::Status AddNode(CUgraphNodeParams& params);
  // For nodes that other code adds, by stream capture for example. `add` gets the one node to
  // follow, or null, and gives its last node.
  absl::Status AddForeign(absl::FunctionRef<absl::StatusOr<CUgraphNode>(CUgraphNode after)> add);
  // Leaves at most one tail, with an empty node if there are several.
  absl::Status Join();

 private:
  const CUgraphNode* dependencies() const { return tails_.empty() ? nullptr : tails_.data(); }
  absl::Status Insert(CUgraphNodeParams& params);

  const Device* device_;
  CUgraph graph_;
  Nodes tails_;
  bool has_work_ = false;
};

}  // namespace reprise::cuda
