#include "server/backend/cuda/chain.h"

namespace reprise::cuda {

absl::Status Chain::AddKernel(CUfunction function, Size grid, Size block, unsigned shared_bytes,
                              void** arguments) {
  const CUDA_KERNEL_NODE_PARAMS params = {function,  grid[0],  grid[1],  grid[2],
                                          block[0],  block[1], block[2], shared_bytes,
                                          arguments, nullptr,  nullptr,  nullptr};
  CUgraphNode node = nullptr;
  RETURN_IF_ERROR(REPRISE_CU(*device_, cuGraphAddKernelNode, &node, graph_, dependencies(),
                             tails_.size(), &params));
  tails_ = {node};
  has_work_ = true;
  return absl::OkStatus();
}

absl::Status Chain::AddNode(CUgraphNodeParams& params) {
  has_work_ = true;
  return Insert(params);
}

absl::Status Chain::AddForeign(
    absl::FunctionRef<absl::StatusOr<CUgraphNode>(CUgraphNode after)> add) {
  RETURN_IF_ERROR(Join());
  ASSIGN_OR_RETURN(CUgraphNode last, add(tails_.empty() ? nullptr : tails_[0]));
  tails_ = {last};
  has_work_ = true;
  return absl::OkStatus();
}

absl::Status Chain::Join() {
  if (tails_.size() < 2) return absl::OkStatus();
  CUgraphNodeParams join{};
  join.type = CU_GRAPH_NODE_TYPE_EMPTY;
  return Insert(join);
}

absl::Status Chain::Insert(CUgraphNodeParams& params) {
  CUgraphNode node = nullptr;
  RETURN_IF_ERROR(REPRISE_CU(*device_, cuGraphAddNode, &node, graph_, dependencies(), nullptr,
                             tails_.size(), &params));
  tails_ = {node};
  return absl::OkStatus();
}

}  // namespace reprise::cuda
