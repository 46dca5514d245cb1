#include "tests/sim/program.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "tests/sim/scheduler.h"

namespace reprise::sim {
namespace {

void Raise(std::atomic<int64_t>& most, int64_t value) {
  int64_t seen = most.load(std::memory_order_relaxed);
  while (seen < value && !most.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

// One launch of a program.
class Launch {
 public:
  Launch(const Program& program, uint64_t seed, Grids& grids)
      : conditions_(program.conditions), random_(seed), grids_(grids) {}

  Result Run(const NodeList& nodes) {
    std::vector<bool> done(nodes.size());
    std::vector<size_t> ready;
    for (size_t count = 0; count < nodes.size(); ++count) {
      ready.clear();
      for (size_t i = 0; i < nodes.size(); ++i) {
        if (!done[i] && std::ranges::all_of(nodes[i].dependencies,
                                            [&](size_t before) -> bool { return done[before]; })) {
          ready.push_back(i);
        }
      }
      const size_t next = ready[random_() % ready.size()];
      SIM_RETURN_IF_ERROR(RunNode(nodes[next]));
      done[next] = true;
    }
    return {};
  }

  // Called on a CUDA thread. Two that set one handle unordered race, here as in CUDA.
  void SetCondition(CUgraphConditionalHandle handle, unsigned value) {
    const auto found = conditions_.find(handle);
    if (found == conditions_.end()) AbortKernel("sets a conditional handle of another graph");
    found->second = value;
  }

 private:
  Result RunNode(const Node& node) {
    if (const auto* kernel = std::get_if<KernelNode>(&node.work)) {
      return RunKernelNode(*kernel, node.cooperative);
    }
    if (const auto* conditional = std::get_if<ConditionalNode>(&node.work)) {
      return RunConditional(*conditional);
    }
    if (const auto* library = std::get_if<LibraryNode>(&node.work)) library->run();
    return {};
  }

  Result RunKernelNode(const KernelNode& node, bool cooperative) {
    const Function& function = *node.function;
    const std::shared_ptr<Module> loaded = function.module.lock();
    SIM_REQUIRE(loaded != nullptr, LAUNCH_FAILED, "the module of ", function.name, " is unloaded");
    const int64_t blocks = Volume(node.grid);
    Raise(grids_.most_blocks, blocks);
    Raise(grids_.most_threads, Volume(node.block));
    // A resident kernel may take all the registers of a multiprocessor.
    const int64_t taken = cooperative ? blocks : 0;
    const int64_t others = grids_.cooperating.fetch_add(taken, std::memory_order_relaxed);
    const absl::Cleanup leave = [&] {
      grids_.cooperating.fetch_sub(taken, std::memory_order_relaxed);
    };
    SIM_REQUIRE(taken == 0 || others == 0 || others + taken <= hardware.multiprocessors,
                LAUNCH_FAILED,
                "two cooperative grids that do not fit together could wait for ever");
    const std::optional<KernelFault> fault =
        RunKernel({&function.entry, node.grid, node.block, node.argument.data(),
                   node.dynamic_shared_bytes, cooperative},
                  random_());
    if (!fault) return {};
    return {fault->illegal_address ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_LAUNCH_FAILED,
            absl::StrCat("in ", function.name, ", ", fault->what)};
  }

  Result RunConditional(const ConditionalNode& node) {
    const std::optional<unsigned>& value = conditions_.at(node.handle);
    SIM_REQUIRE(value.has_value(), LAUNCH_FAILED,
                "a conditional node tests a handle that has no default and was not set");
    if (node.type == CU_GRAPH_COND_TYPE_WHILE) {
      while (*value != 0) SIM_RETURN_IF_ERROR(Run(*node.bodies[0]));
      return {};
    }
    const size_t body = node.type == CU_GRAPH_COND_TYPE_SWITCH ? *value : size_t{*value == 0};
    return body < node.bodies.size() ? Run(*node.bodies[body]) : Result{};
  }

  Conditions conditions_;
  std::mt19937_64 random_;
  Grids& grids_;
};

thread_local Launch* running_launch = nullptr;

}  // namespace

Result CheckUpdate(const NodeList& current, const NodeList& next,
                   CUgraphExecUpdateResultInfo* info) {
  const auto refuse = [&](CUgraphExecUpdateResult result, CUgraphNode node, const char* why) {
    *info = {.result = result, .errorNode = node};
    return Result{CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, why};
  };
  if (current.size() != next.size()) {
    return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr, "another number of nodes");
  }
  for (size_t i = 0; i < next.size(); ++i) {
    const CUgraphNode node = next[i].handle;
    if (current[i].dependencies != next[i].dependencies) {
      return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, node, "other dependencies");
    }
    if (current[i].work.index() != next[i].work.index()) {
      return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, node, "another type of node");
    }
    if (current[i].cooperative != next[i].cooperative) {
      return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED, node,
                    "only one of two kernel nodes is cooperative");
    }
    const auto* before = std::get_if<ConditionalNode>(&current[i].work);
    if (before == nullptr) continue;
    const auto& after = std::get<ConditionalNode>(next[i].work);
    if (before->type != after.type || before->bodies.size() != after.bodies.size()) {
      return refuse(CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, node, "another conditional");
    }
    for (size_t body = 0; body < after.bodies.size(); ++body) {
      SIM_RETURN_IF_ERROR(CheckUpdate(*before->bodies[body], *after.bodies[body], info));
    }
  }
  *info = {.result = CU_GRAPH_EXEC_UPDATE_SUCCESS};
  return {};
}

Result RunProgram(const Program& program, uint64_t seed, Grids& grids) {
  Launch launch(program, seed, grids);
  running_launch = &launch;
  Result result = launch.Run(program.nodes);
  running_launch = nullptr;
  return result;
}

reprise_sim::Runtime ProgramRuntime() {
  reprise_sim::Runtime runtime = SchedulerRuntime();
  runtime.clock = []() -> long long {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  };
  runtime.set_conditional = [](unsigned long long handle, unsigned value) {
    running_launch->SetCondition(handle, value);
  };
  return runtime;
}

}  // namespace reprise::sim
