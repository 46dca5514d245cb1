#include "tests/sim/graphs.h"

#include <algorithm>
#include <utility>

#include "tests/sim/handle_table.h"

namespace reprise::sim {
namespace {

constexpr char kUnknownGraph[] = "an unknown or destroyed graph";

// Gives every conditional node of the list bodies of its own.
Result DetachBodies(NodeList& nodes) {
  for (Node& node : nodes) {
    if (const auto* kernel = std::get_if<KernelNode>(&node.work)) {
      SIM_REQUIRE(!kernel->function->module.expired(), INVALID_HANDLE, "the module of ",
                  kernel->function->name, " is unloaded");
    } else if (auto* conditional = std::get_if<ConditionalNode>(&node.work)) {
      for (std::shared_ptr<NodeList>& body : conditional->bodies) {
        body = std::make_shared<NodeList>(*body);
        SIM_RETURN_IF_ERROR(DetachBodies(*body));
      }
    }
  }
  return {};
}

bool AllowsBodies(CUgraphConditionalNodeType type, unsigned count) {
  switch (type) {
    case CU_GRAPH_COND_TYPE_WHILE:
      return count == 1;
    case CU_GRAPH_COND_TYPE_IF:
      return count == 1 || count == 2;
    case CU_GRAPH_COND_TYPE_SWITCH:
      return count > 0;
  }
  return false;
}

}  // namespace

CUgraph Graphs::Create() {
  const absl::MutexLock lock(mutex_);
  ++roots_;
  return graphs_.try_emplace(NewHandle<CUgraph>()).first->first;
}

Result Graphs::Destroy(CUgraph graph) {
  const absl::MutexLock lock(mutex_);
  SIM_REQUIRE(graphs_.contains(graph), INVALID_VALUE, kUnknownGraph);
  SIM_REQUIRE(graphs_.at(graph).parent == nullptr, INVALID_VALUE, "a body belongs to its node");
  Erase(graph);
  --roots_;
  return {};
}

Result Graphs::CreateCondition(CUgraph graph, std::optional<unsigned> default_value,
                               CUgraphConditionalHandle* handle) {
  const absl::MutexLock lock(mutex_);
  SIM_REQUIRE(graphs_.contains(graph), INVALID_VALUE, kUnknownGraph);
  *handle = NewHandle<CUgraphConditionalHandle>();
  graphs_.at(graph).conditions[*handle] = {.default_value = default_value};
  return {};
}

Result Graphs::AddEmpty(CUgraph graph, Dependencies dependencies, CUgraphNode* node) {
  const absl::MutexLock lock(mutex_);
  return Add(graph, dependencies, {}, node);
}

Result Graphs::AddKernel(CUgraph graph, Dependencies dependencies, KernelNode kernel,
                         CUgraphNode* node) {
  const absl::MutexLock lock(mutex_);
  return Add(graph, dependencies, {.work = std::move(kernel)}, node);
}

Result Graphs::AddLibrary(CUgraph graph, Dependencies dependencies, LibraryNode work,
                          CUgraphNode* node) {
  const absl::MutexLock lock(mutex_);
  return Add(graph, dependencies, {.work = std::move(work)}, node);
}

Result Graphs::AddConditional(CUgraph graph, Dependencies dependencies,
                              CUDA_CONDITIONAL_NODE_PARAMS& params, CUgraphNode* node) {
  SIM_REQUIRE(AllowsBodies(params.type, params.size), INVALID_VALUE,
              "this type of conditional node cannot have ", params.size, " bodies");
  const absl::MutexLock lock(mutex_);
  SIM_REQUIRE(graphs_.contains(graph), INVALID_VALUE, kUnknownGraph);
  Graph& parent = graphs_.at(graph);
  Graph* owner = &parent;
  while (owner != nullptr && !owner->conditions.contains(params.handle)) owner = owner->parent;
  SIM_REQUIRE(owner != nullptr, INVALID_VALUE, "the conditional handle is of another graph");
  Condition& condition = owner->conditions.at(params.handle);
  SIM_REQUIRE(!condition.used, INVALID_VALUE, "the conditional handle already has a node");
  SIM_RETURN_IF_ERROR(
      Add(graph, dependencies, {.work = ConditionalNode{params.handle, params.type, {}}}, node));

  condition.used = true;
  auto& added = std::get<ConditionalNode>(parent.nodes->back().work);
  std::vector<CUgraph>& handles = parent.bodies.emplace_back();
  for (unsigned i = 0; i < params.size; ++i) {
    Graph& body = graphs_[handles.emplace_back(NewHandle<CUgraph>())];
    body.parent = &parent;
    added.bodies.push_back(body.nodes);
  }
  params.phGraph_out = handles.data();
  return {};
}

Result Graphs::SetCooperative(CUgraphNode node, bool cooperative) {
  const absl::MutexLock lock(mutex_);
  for (const auto& [handle, graph] : graphs_) {
    const auto found = std::ranges::find(*graph.nodes, node, &Node::handle);
    if (found == graph.nodes->end()) continue;
    const auto* kernel = std::get_if<KernelNode>(&found->work);
    SIM_REQUIRE(kernel != nullptr, INVALID_VALUE, "not a kernel node");
    const uint64_t blocks = Volume(kernel->grid),
                   room = hardware.ResidentBlocks(Volume(kernel->block));
    SIM_REQUIRE(!cooperative || blocks <= room, COOPERATIVE_LAUNCH_TOO_LARGE, blocks, " blocks of ",
                kernel->function->name, ", where the device holds ", room);
    found->cooperative = cooperative;
    return {};
  }
  return {CUDA_ERROR_INVALID_HANDLE, "an unknown node, or one of a destroyed graph"};
}

Result Graphs::Snapshot(CUgraph graph, Program* program) const {
  const absl::MutexLock lock(mutex_);
  SIM_REQUIRE(graphs_.contains(graph), INVALID_VALUE, kUnknownGraph);
  const Graph& source = graphs_.at(graph);
  SIM_REQUIRE(source.parent == nullptr, INVALID_VALUE, "a body cannot run by itself");
  SIM_RETURN_IF_ERROR(CollectConditions(source, &program->conditions));
  program->nodes = *source.nodes;
  return DetachBodies(program->nodes);
}

Result Graphs::Claim(CUgraph graph, const std::shared_ptr<void>& executable) {
  const absl::MutexLock lock(mutex_);
  SIM_REQUIRE(graphs_.contains(graph), INVALID_VALUE, kUnknownGraph);
  Graph& source = graphs_.at(graph);
  SIM_REQUIRE(source.bodies.empty() || source.executable.expired(), NOT_SUPPORTED,
              "a graph with a conditional node cannot be instantiated twice at once");
  source.executable = executable;
  return {};
}

int64_t Graphs::size() const {
  const absl::MutexLock lock(mutex_);
  return roots_;
}

Result Graphs::Add(CUgraph graph, Dependencies dependencies, Node node, CUgraphNode* handle) {
  SIM_REQUIRE(graphs_.contains(graph), INVALID_VALUE, kUnknownGraph);
  NodeList& nodes = *graphs_.at(graph).nodes;
  for (CUgraphNode dependency : dependencies) {
    const auto found = std::ranges::find(nodes, dependency, &Node::handle);
    SIM_REQUIRE(found != nodes.end(), INVALID_VALUE, "a dependency is not a node of this graph");
    SIM_REQUIRE(std::ranges::count(dependencies, dependency) == 1, INVALID_VALUE,
                "a dependency is listed twice");
    node.dependencies.push_back(found - nodes.begin());
  }
  *handle = node.handle = NewHandle<CUgraphNode>();
  nodes.push_back(std::move(node));
  return {};
}

Result Graphs::CollectConditions(const Graph& graph, Conditions* conditions) const {
  for (const auto& [handle, condition] : graph.conditions) {
    SIM_REQUIRE(condition.used, INVALID_VALUE, "a conditional handle has no node");
    conditions->emplace(handle, condition.default_value);
  }
  for (const std::vector<CUgraph>& bodies : graph.bodies) {
    for (CUgraph body : bodies)
      SIM_RETURN_IF_ERROR(CollectConditions(graphs_.at(body), conditions));
  }
  return {};
}

void Graphs::Erase(CUgraph graph) {
  for (const std::vector<CUgraph>& bodies : graphs_.at(graph).bodies) {
    for (CUgraph body : bodies) Erase(body);
  }
  graphs_.erase(graph);
}

}  // namespace reprise::sim
