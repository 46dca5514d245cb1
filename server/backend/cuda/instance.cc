#include "server/backend/cuda/instance.h"

#include <algorithm>
#include <utility>

#include "server/backend/cuda/graph.h"
#include "server/backend/cuda/queue/queue.h"

namespace reprise::cuda {
namespace {

constexpr char kOtherKernels[] =
    "the number of kernels changed, through fusion, a loop mode, a layout or the size of a sort";

std::string CauseOf(CUgraphExecUpdateResult result) {
  if (result == CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED) return kOtherKernels;
  if (result == CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED)
    return "a resident kernel changed between one block and a grid";
  return absl::StrCat("CUDA refused the update (CUgraphExecUpdateResult ", result, ")");
}

int LargestGrid(const Job& job) {
  int blocks = 0;
  for (const Launch& launch : job.launches)
    blocks = std::max(blocks, launch.cooperative ? launch.blocks : 0);
  return blocks;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Instance>> CudaInstance::Create(const Device& device,
                                                               const Job& job) {
  auto instance = std::make_unique<CudaInstance>(device);
  ASSIGN_OR_RETURN(std::vector<Graph> graphs, BuildGraphs(device, job));
  for (const Graph& graph : graphs) {
    RETURN_IF_ERROR(REPRISE_CU(device, cuGraphInstantiateWithFlags,
                               instance->execs_.emplace_back(device).out(), graph.get(), 0));
  }
  if (!job.device_loops) instance->graphs_ = std::move(graphs);
  instance->grid_blocks_ = LargestGrid(job);
  return instance;
}

absl::StatusOr<std::optional<std::string>> CudaInstance::Update(const Job& job) {
  ASSIGN_OR_RETURN(std::vector<Graph> graphs, BuildGraphs(device_, job));
  if (graphs.size() != execs_.size()) return kOtherKernels;
  for (size_t k = 0; k < graphs.size(); ++k) {
    CUgraphExecUpdateResultInfo info{};
    const CUresult result =
        device_.Enter().cuGraphExecUpdate(execs_[k].get(), graphs[k].get(), &info);
    if (result == CUDA_SUCCESS) continue;
    std::string cause = CauseOf(info.result);
    while (k-- > 0)
      RETURN_IF_ERROR(
          REPRISE_CU(device_, cuGraphExecUpdate, execs_[k].get(), graphs_[k].get(), &info));
    if (result != CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE)
      return device_.Check(result, "cuGraphExecUpdate");
    return cause;
  }
  if (!job.device_loops) graphs_ = std::move(graphs);
  grid_blocks_ = LargestGrid(job);
  return std::nullopt;
}

absl::Status CudaInstance::Begin(Queue& queue, const Exchange& exchange) {
  return static_cast<CudaQueue&>(queue).Launch(execs_[0].get(), grid_blocks_, exchange);
}

absl::Status CudaInstance::Run(Queue& queue, int basic_block, const Exchange& exchange) {
  return static_cast<CudaQueue&>(queue).Launch(execs_[1 + basic_block].get(), grid_blocks_,
                                               exchange);
}

}  // namespace reprise::cuda
