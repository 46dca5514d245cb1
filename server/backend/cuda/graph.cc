#include "server/backend/cuda/graph.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/common/control.h"
#include "server/backend/cuda/code.h"
#include "server/ops/user_kernel/cuda.h"
#include "server/compiler/ir/plan/conditionals.h"

namespace reprise::cuda {
namespace {

// Appends nodes to one graph, each after the last.
class Chain {
 public:
  Chain(const Device& device, Sorter& sorter, const Job& job, CUgraph graph)
      : device_(device), sorter_(sorter), job_(job), plan_(*job.plan), graph_(graph) {}

  absl::Status AddBegin() {
    // Enough threads to clear a grid's slots quickly.
    const auto grid = std::ranges::find(job_.launches, true, &Launch::cooperative);
    Launch launch;
    if (grid != job_.launches.end()) launch.threads = grid->threads;
    return AddGenerated(code().begin(), launch, job_.begin_arguments);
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
      RETURN_IF_ERROR(AddGenerated(code().kernel(unit), job_.launches[unit], arguments));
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
      ASSIGN_OR_RETURN(Chain body, AddConditional(handle, CU_GRAPH_COND_TYPE_WHILE));
      for (int copy = 0; copy < node->unroll; ++copy)
        RETURN_IF_ERROR(body.AddRange(node->first, node->last, handle));
      basic_block = node->last;
    }
    return absl::OkStatus();
  }

  absl::Status AddGroup(const std::vector<Member>& group) {
    const Nodes before = tails_;
    Nodes ends;  // by member
    for (const Member& member : group) {
      tails_ = member.after.empty() ? before : Nodes();
      for (int earlier : member.after) tails_.push_back(ends[earlier]);
      RETURN_IF_ERROR(AddExternal(job_.externals.at(&member)));
      ends.push_back(tails_[0]);
    }
    if (group.empty()) return absl::OkStatus();
    for (const Member& member : group) {
      for (int earlier : member.after) ends[earlier] = nullptr;
    }
    std::erase(ends, nullptr);
    tails_ = std::move(ends);
    return absl::OkStatus();
  }

 private:
  using Size = std::array<unsigned, 3>;
  using Nodes = std::vector<CUgraphNode>;

  const CudaCode& code() const { return static_cast<const CudaCode&>(*job_.code); }
  const CUgraphNode* dependencies() const { return tails_.empty() ? nullptr : tails_.data(); }

  absl::StatusOr<CUgraphConditionalHandle> NewHandle() {
    CUgraphConditionalHandle handle = 0;
    RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphConditionalHandleCreate, &handle, graph_,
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
          AddGenerated(code().guard(), Launch(),
                       {job_.begin_arguments[0], *guard, static_cast<uint64_t>(index), 0}));
    }
    ASSIGN_OR_RETURN(Chain body, AddConditional(*guard, CU_GRAPH_COND_TYPE_IF));
    return body.AddGroup(basic_block.group);
  }

  // It adds at least one node, so that a size of 0 keeps the topology.
  absl::Status AddExternal(const ExternalJob& external) {
    if (const auto* sort = std::get_if<SortJob>(&external)) {
      if (tails_.size() > 1) {
        CUgraphNodeParams join{};
        join.type = CU_GRAPH_NODE_TYPE_EMPTY;
        RETURN_IF_ERROR(AddNode(join));
      }
      ASSIGN_OR_RETURN(CUgraphNode last,
                       sorter_.Append(graph_, tails_.empty() ? nullptr : tails_[0], *sort));
      if (last != nullptr) {
        tails_ = {last};
        return absl::OkStatus();
      }
    } else if (const auto& job = std::get<KernelJob>(external);
               std::ranges::count(job.grid, 0) == 0) {
      std::vector<void*> arguments;
      arguments.reserve(job.arguments.size());
      for (const uint64_t& argument : job.arguments)
        arguments.push_back(const_cast<uint64_t*>(&argument));
      return AddKernel(static_cast<const CudaKernel&>(*job.kernel).function, job.grid, job.block,
                       job.shared_bytes, arguments.data());
    }
    return AddGenerated(code().empty(), Launch(), job_.begin_arguments);
  }

  absl::Status AddGenerated(CUfunction function, const Launch& launch,
                            const std::vector<uint64_t>& arguments) {
    void* argument = const_cast<uint64_t*>(arguments.data());
    RETURN_IF_ERROR(AddKernel(function, {static_cast<unsigned>(launch.blocks), 1, 1},
                              {static_cast<unsigned>(launch.threads), 1, 1}, launch.shared_bytes,
                              &argument));
    if (!launch.cooperative) return absl::OkStatus();
    CUkernelNodeAttrValue value{};
    value.cooperative = 1;
    return REPRISE_CU(device_, cuGraphKernelNodeSetAttribute, tails_[0],
                      CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value);
  }

  absl::Status AddKernel(CUfunction function, Size grid, Size block, unsigned shared_bytes,
                         void** arguments) {
    const CUDA_KERNEL_NODE_PARAMS params = {function,  grid[0],  grid[1],  grid[2],
                                            block[0],  block[1], block[2], shared_bytes,
                                            arguments, nullptr,  nullptr,  nullptr};
    CUgraphNode node = nullptr;
    RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphAddKernelNode, &node, graph_, dependencies(),
                               tails_.size(), &params));
    tails_ = {node};
    return absl::OkStatus();
  }

  absl::Status AddNode(CUgraphNodeParams& params) {
    CUgraphNode node = nullptr;
    RETURN_IF_ERROR(REPRISE_CU(device_, cuGraphAddNode, &node, graph_, dependencies(), nullptr,
                               tails_.size(), &params));
    tails_ = {node};
    return absl::OkStatus();
  }

  // Returns the node's body, which the node owns.
  absl::StatusOr<Chain> AddConditional(CUgraphConditionalHandle handle,
                                       CUgraphConditionalNodeType type) {
    CUgraphNodeParams params{};
    params.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    params.conditional = {handle, type, 1, nullptr, device_.context()};
    RETURN_IF_ERROR(AddNode(params));
    return Chain(device_, sorter_, job_, params.conditional.phGraph_out[0]);
  }

  const Device& device_;
  Sorter& sorter_;
  const Job& job_;
  const Plan& plan_;
  CUgraph graph_;
  Nodes tails_;  // what the next node follows
};

}  // namespace

absl::StatusOr<std::vector<Graph>> BuildGraphs(const Device& device, Sorter& sorter,
                                               const Job& job) {
  std::vector<Graph> graphs;
  const auto start = [&]() -> absl::StatusOr<Chain> {
    RETURN_IF_ERROR(REPRISE_CU(device, cuGraphCreate, graphs.emplace_back(device).out(), 0));
    return Chain(device, sorter, job, graphs.back().get());
  };
  const int basic_blocks = job.plan->basic_blocks.size();
  ASSIGN_OR_RETURN(Chain first, start());
  RETURN_IF_ERROR(first.AddBegin());
  if (job.device_loops) {
    RETURN_IF_ERROR(first.AddRange(0, basic_blocks - 1, kernels::kNoConditional));
    return graphs;
  }
  for (int basic_block = 0; basic_block < basic_blocks; ++basic_block) {
    ASSIGN_OR_RETURN(Chain chain, start());
    RETURN_IF_ERROR(chain.AddGroup(job.plan->basic_blocks[basic_block].group));
    RETURN_IF_ERROR(chain.AddBasicBlock(basic_block, kernels::kNoConditional));
  }
  return graphs;
}

}  // namespace reprise::cuda
