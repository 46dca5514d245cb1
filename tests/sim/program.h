// What an executable graph holds: a copy of its source graph, to compare and to run.
#pragma once

#include <cuda.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "tests/sim/abi.h"
#include "tests/sim/module.h"
#include "tests/sim/result.h"

namespace reprise::sim {

struct Node;
// In the order they were added, which is a topological one.
using NodeList = std::vector<Node>;

struct KernelNode {
  std::shared_ptr<const Function> function;
  reprise_sim::Dim3 grid, block;
  unsigned dynamic_shared_bytes = 0;
  std::vector<uint64_t> argument;
};

// A node that a library would add, whose work the simulator does itself.
struct LibraryNode {
  std::function<void()> run;
};

struct ConditionalNode {
  CUgraphConditionalHandle handle = 0;
  CUgraphConditionalNodeType type = CU_GRAPH_COND_TYPE_IF;
  std::vector<std::shared_ptr<NodeList>> bodies;
};

struct Node {
  CUgraphNode handle = nullptr;
  // Positions in the same list, in the order given.
  std::vector<size_t> dependencies;
  // The first alternative is an empty node.
  std::variant<std::monostate, KernelNode, LibraryNode, ConditionalNode> work;
  // An attribute of a kernel node.
  bool cooperative = false;
};

// Each conditional handle's value; none while it is undefined.
using Conditions = std::map<CUgraphConditionalHandle, std::optional<unsigned>>;

struct Program {
  NodeList nodes;
  // As they are at the start of every launch.
  Conditions conditions;
};

// Whether `next` may replace `current` in an executable; if not, `info` says why. Nodes and edges
// are paired in the order they were added, which is all that CUDA promises to match.
Result CheckUpdate(const NodeList& current, const NodeList& next,
                   CUgraphExecUpdateResultInfo* info);

// The kernels of all of a device's launches.
struct Grids {
  std::atomic<int64_t> cooperating = 0;  // blocks, of the cooperative ones that are running
  std::atomic<int64_t> most_blocks = 0;
  std::atomic<int64_t> most_threads = 0;
};

// Runs one launch on the calling thread, with the nodes in a legal order that `seed` picks. It
// stops at the first fault, such as testing a conditional handle that has no value.
Result RunProgram(const Program& program, uint64_t seed, Grids& grids);

// The runtime for the modules whose kernels RunProgram runs.
reprise_sim::Runtime ProgramRuntime();

}  // namespace reprise::sim
