#include "server/backend/cuda/graph.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/common/control.h"
#include "server/backend/cuda/chain.h"
#include "server/backend/cuda/code.h"
#include "server/compiler/ir/plan/conditionals.h"

namespace reprise::cuda {
namespace {

// Fills one graph, or the body of one conditional node.
class GraphBuilder {
 public:
  GraphBuilder(const Device& device, const Job& job, CUgraph graph)
      : device_(device), job_(job), plan_(*job.plan), chain_(device, graph) {}

  absl::Status AddBegin() {
    // Enough threads to clear a grid's slots quickly.
    const auto grid = std::ranges::find(job_.launches, true, &Launch::cooperative);
    Launch launch;
    if (grid != job_.launches.end()) launch.threads = grid->threads;
    return AddGenerated(chain_, code().begin(), launch, job_.begin_arguments);
  }

  // The basic block and the rest of its region. `steered` is the conditional node that the last
  // exit arms or disarms.
  absl::Status AddBasicBlock(int index, CUgraphConditionalHandle steered) {
    const BasicBlock& basic_block = plan_.basic_blocks[index];
    for (int unit = plan_.UnitOf(basic_block.first_stage);
         unit <= plan_.UnitOf(basic_block.last_stage); ++unit) {
      std::vector<uint64_t> arguments = job_.arguments[unit];
      for (size_t k = 0; k < arguments.size(); ++k) {
        if (job_.source->arguments[unit][k].kind == KernelArgument::kConditional)
          arguments[k] = steered;
      }
      RETURN_IF_ERROR(AddGenerated(chain_, code().kernel(unit), job_.launches[unit], arguments));
    }
    return absl::OkStatus();
  }

  // The basic blocks [first, last], which are the body of the while node `own` if there is one.
  absl::Status AddRange(int first, int last, CUgraphConditionalHandle own) {
    // A default applies only once a launch, so the kernel before a node sets its handle, even when
    // it is skipped.
    std::optional<CUgraphConditionalHandle> guard;
    for (int basic_block = first; basic_block <= last; ++basic_block) {
      RETURN_IF_ERROR(AddGuardedGroup(basic_block, std::exchange(guard, std::nullopt)));
      basic_block = plan_.RunsThrough(basic_block);
      const std::optional<Conditional> node = ArmedBy(plan_, basic_block);
      CUgraphConditionalHandle handle = own;
      if (node) {
        ASSIGN_OR_RETURN(handle, NewHandle());
      }
      RETURN_IF_ERROR(AddBasicBlock(basic_block, handle));
      if (!node) continue;
      if (!node->repeats) {
        guard = handle;
        continue;
      }
      ASSIGN_OR_RETURN(GraphBuilder body, AddConditional(handle, CU_GRAPH_COND_TYPE_WHILE));
      for (int copy = 0; copy < node->unroll; ++copy)
        RETURN_IF_ERROR(body.AddRange(node->first, node->last, handle));
      basic_block = node->last;
    }
    return absl::OkStatus();
  }

  absl::Status AddGroup(const std::vector<Member>& group) {
    if (group.empty()) return absl::OkStatus();
    Chain::Nodes ends;  // by member
    for (const Member& member : group) {
      Chain::Nodes after = member.after.empty() ? chain_.tails() : Chain::Nodes();
      for (int earlier : member.after) after.push_back(ends[earlier]);
      ASSIGN_OR_RETURN(CUgraphNode end, AddTask(job_.tasks.at(&member), std::move(after)));
      ends.push_back(end);
    }
    for (const Member& member : group) {
      for (int earlier : member.after) ends[earlier] = nullptr;
    }
    std::erase(ends, nullptr);
    chain_ = Chain(device_, chain_.graph(), std::move(ends));
    return absl::OkStatus();
  }

 private:
  const CudaCode& code() const { return static_cast<const CudaCode&>(*job_.code); }

  absl::StatusOr<CUgraphConditionalHandle> NewHandle() {
    CUgraphConditionalHandle handle = 0;
    RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphConditionalHandleCreate, &handle, chain_.graph(),
                               device_.context(), 0, CU_GRAPH_COND_ASSIGN_DEFAULT));
    return handle;
  }

  // `guard` is the handle that the previous kernel sets for it, if that does.
  absl::Status AddGuardedGroup(int index, std::optional<CUgraphConditionalHandle> guard) {
    const BasicBlock& basic_block = plan_.basic_blocks[index];
    if (!basic_block.guarded) return AddGroup(basic_block.group);
    if (!guard) {
      ASSIGN_OR_RETURN(guard, NewHandle());
      RETURN_IF_ERROR(
          AddGenerated(chain_, code().guard(), Launch(),
                       {job_.begin_arguments[0], *guard, static_cast<uint64_t>(index), 0}));
    }
    ASSIGN_OR_RETURN(GraphBuilder body, AddConditional(*guard, CU_GRAPH_COND_TYPE_IF));
    return body.AddGroup(basic_block.group);
  }

  // Returns its last node. It adds at least one, so that a size of 0 keeps the topology.
  absl::StatusOr<CUgraphNode> AddTask(const PlacedTask& placed, Chain::Nodes after) {
    Chain chain(device_, chain_.graph(), std::move(after));
    RETURN_IF_ERROR(static_cast<const CudaTask&>(*placed.task).Append(chain, placed.addresses));
    if (!chain.has_work()) {
      RETURN_IF_ERROR(AddGenerated(chain, code().empty(), Launch(), job_.begin_arguments));
    }
    return chain.tails()[0];
  }

  absl::Status AddGenerated(Chain& chain, CUfunction function, const Launch& launch,
                            const std::vector<uint64_t>& arguments) {
    void* argument = const_cast<uint64_t*>(arguments.data());
    RETURN_IF_ERROR(chain.AddKernel(function, {static_cast<unsigned>(launch.blocks), 1, 1},
                                    {static_cast<unsigned>(launch.threads), 1, 1},
                                    launch.shared_bytes, &argument));
    if (!launch.cooperative) return absl::OkStatus();
    CUkernelNodeAttrValue value{};
    value.cooperative = 1;
    return REPRISE_CU(device_, cuGraphKernelNodeSetAttribute, chain.tails()[0],
                      CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value);
  }

  // Returns the node's body, which the node owns.
  absl::StatusOr<GraphBuilder> AddConditional(CUgraphConditionalHandle handle,
                                              CUgraphConditionalNodeType type) {
    CUgraphNodeParams params{};
    params.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    params.conditional = {handle, type, 1, nullptr, device_.context()};
    RETURN_IF_ERROR(chain_.AddNode(params));
    return GraphBuilder(device_, job_, params.conditional.phGraph_out[0]);
  }

  const Device& device_;
  const Job& job_;
  const Plan& plan_;
  Chain chain_;
};

}  // namespace

absl::StatusOr<std::vector<Graph>> BuildGraphs(const Device& device, const Job& job) {
  std::vector<Graph> graphs;
  const auto start = [&]() -> absl::StatusOr<GraphBuilder> {
    RETURN_IF_ERROR(REPRISE_CU(device, cuGraphCreate, graphs.emplace_back(device).out(), 0));
    return GraphBuilder(device, job, graphs.back().get());
  };
  const int basic_blocks = job.plan->basic_blocks.size();
  ASSIGN_OR_RETURN(GraphBuilder first, start());
  RETURN_IF_ERROR(first.AddBegin());
  if (job.device_loops) {
    RETURN_IF_ERROR(first.AddRange(0, basic_blocks - 1, kernels::kNoConditional));
    return graphs;
  }
  for (int basic_block = 0; basic_block < basic_blocks; ++basic_block) {
    ASSIGN_OR_RETURN(GraphBuilder builder, start());
    RETURN_IF_ERROR(builder.AddGroup(job.plan->basic_blocks[basic_block].group));
    RETURN_IF_ERROR(builder.AddBasicBlock(basic_block, kernels::kNoConditional));
  }
  return graphs;
}

}  // namespace reprise::cuda
