#include "server/backend/cuda/graph.h"

#include "server/backend/cuda/code.h"

namespace reprise::cuda {
namespace {

// Appends nodes to one graph, each after the last.
class Chain {
 public:
  Chain(const Device& device, const Job& job, CUgraph graph)
      : device_(device), job_(job), plan_(*job.plan), graph_(graph) {}

  absl::Status AddBegin() { return AddKernel(code().begin(), Launch(), job_.begin_words); }

  // `steered` is the conditional node that the segment's exit arms or disarms.
  absl::Status AddSegment(int index, CUgraphConditionalHandle steered) {
    const Segment& segment = plan_.segments[index];
    for (int stage = segment.first_stage; stage <= segment.last_stage; ++stage) {
      std::vector<uint64_t> words = job_.words[stage];
      for (size_t k = 0; k < words.size(); ++k) {
        if (job_.source->arguments[stage][k].kind == Word::kConditional) words[k] = steered;
      }
      RETURN_IF_ERROR(AddKernel(code().stage(stage), job_.launches[stage], words));
    }
    return absl::OkStatus();
  }

  // The segments [first, last], which are the body of the while node `own` if there is one.
  absl::Status AddRange(int first, int last, CUgraphConditionalHandle own) {
    for (int segment = first; segment <= last; ++segment) {
      const int next_loop = segment < last ? plan_.LoopStartingAt(segment + 1) : kNone;
      if (next_loop == kNone) {
        RETURN_IF_ERROR(AddSegment(segment, own));
        continue;
      }
      // The handle needs no default: the segment before the node sets it, even when skipped.
      CUgraphConditionalHandle handle = 0;
      RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphConditionalHandleCreate, &handle, graph_,
                                 device_.context(), 0, 0));
      RETURN_IF_ERROR(AddSegment(segment, handle));
      const PlannedLoop& loop = plan_.loops[next_loop];
      ASSIGN_OR_RETURN(Chain body, AddConditional(handle, CU_GRAPH_COND_TYPE_WHILE));
      for (int copy = 0; copy < loop.unroll; ++copy)
        RETURN_IF_ERROR(body.AddRange(loop.first, loop.last, handle));
      segment = loop.last;
    }
    return absl::OkStatus();
  }

 private:
  const CudaCode& code() const { return static_cast<const CudaCode&>(*job_.code); }
  const CUgraphNode* dependencies() const { return tail_ != nullptr ? &tail_ : nullptr; }
  size_t dependency_count() const { return tail_ != nullptr ? 1 : 0; }

  absl::Status AddKernel(CUfunction function, const Launch& launch,
                         const std::vector<uint64_t>& words) {
    void* argument = const_cast<uint64_t*>(words.data());
    CUDA_KERNEL_NODE_PARAMS params{};
    params.func = function;
    params.gridDimX = launch.blocks;
    params.blockDimX = launch.threads;
    params.gridDimY = params.gridDimZ = params.blockDimY = params.blockDimZ = 1;
    params.kernelParams = &argument;
    CUgraphNode node = nullptr;
    RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphAddKernelNode, &node, graph_, dependencies(),
                               dependency_count(), &params));
    tail_ = node;
    return absl::OkStatus();
  }

  // Returns the node's body, which the node owns.
  absl::StatusOr<Chain> AddConditional(CUgraphConditionalHandle handle,
                                       CUgraphConditionalNodeType type) {
    CUgraphNodeParams params{};
    params.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    params.conditional = {handle, type, 1, nullptr, device_.context()};
    CUgraphNode node = nullptr;
    RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphAddNode, &node, graph_, dependencies(), nullptr,
                               dependency_count(), &params));
    tail_ = node;
    return Chain(device_, job_, params.conditional.phGraph_out[0]);
  }

  const Device& device_;
  const Job& job_;
  const Plan& plan_;
  CUgraph graph_;
  CUgraphNode tail_ = nullptr;
};

}  // namespace

absl::StatusOr<std::vector<Graph>> BuildGraphs(const Device& device, const Job& job) {
  std::vector<Graph> graphs;
  const auto start = [&]() -> absl::StatusOr<Chain> {
    RETURN_IF_ERROR(REPRISE_CU(device, cuGraphCreate, graphs.emplace_back(device).out(), 0));
    return Chain(device, job, graphs.back().get());
  };
  const int segments = job.plan->segments.size();
  ASSIGN_OR_RETURN(Chain first, start());
  RETURN_IF_ERROR(first.AddBegin());
  if (job.device_loops) {
    RETURN_IF_ERROR(first.AddRange(0, segments - 1, 0));
    return graphs;
  }
  for (int segment = 0; segment < segments; ++segment) {
    ASSIGN_OR_RETURN(Chain chain, start());
    RETURN_IF_ERROR(chain.AddSegment(segment, 0));
  }
  return graphs;
}

}  // namespace reprise::cuda
