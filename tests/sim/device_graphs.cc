// The device's modules, graphs and executables.
#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include "tests/sim/device.h"
#include "tests/sim/hardware.h"

namespace reprise::sim {
namespace {

constexpr char kUnknownModule[] = "an unknown or unloaded module";
constexpr char kUnknownFunction[] = "an unknown function, or one of an unloaded module";
constexpr char kUnknownExecutable[] = "an unknown or destroyed executable";

// Whether the bytes of `params` but for its type and the `used` ones of its union are zero.
bool UnusedBytesAreZero(const CUgraphNodeParams& params, size_t used) {
  const auto bytes = std::as_bytes(std::span(&params, 1));
  const auto zero = [](std::byte byte) { return byte == std::byte{0}; };
  return std::ranges::all_of(std::as_bytes(std::span(params.reserved0)), zero) &&
         std::ranges::all_of(bytes.subspan(offsetof(CUgraphNodeParams, reserved1) + used), zero);
}

Result CheckShape(const KernelNode& node) {
  const auto& [function, grid, block, argument] = node;
  SIM_REQUIRE(grid.x > 0 && grid.y > 0 && grid.z > 0, INVALID_VALUE, "an empty grid");
  SIM_REQUIRE(grid.x <= INT32_MAX && grid.y <= UINT16_MAX && grid.z <= UINT16_MAX, INVALID_VALUE,
              "too large a grid");
  const double threads = 1.0 * block.x * block.y * block.z;
  SIM_REQUIRE(threads > 0 && threads <= kMaxThreadsPerBlock, INVALID_VALUE, "a block of ", threads,
              " threads");
  SIM_REQUIRE(function->entry.max_threads == 0 || threads <= function->entry.max_threads,
              INVALID_VALUE, threads, " threads are beyond the launch bounds of ", function->name);
  return {};
}

}  // namespace

Result Device::cuModuleLoadData(CUmodule* module, const void* image) {
  SIM_RETURN_IF_ERROR(CheckContext());
  WaitForAllWork();
  auto loaded = std::make_shared<LoadedModule>();
  SIM_RETURN_IF_ERROR(Module::Load(image, ProgramRuntime(), &loaded->module));
  *module = modules_.Add(std::move(loaded));
  return {};
}

Result Device::cuModuleUnload(CUmodule module) {
  SIM_RETURN_IF_ERROR(CheckContext());
  WaitForAllWork();
  const auto loaded = modules_.Remove(module);
  SIM_REQUIRE(loaded != nullptr, INVALID_HANDLE, kUnknownModule);
  const std::lock_guard lock(loaded->mutex);
  for (const auto& [name, function] : loaded->functions) functions_.Remove(function);
  return {};
}

Result Device::cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const auto loaded = modules_.Find(module);
  SIM_REQUIRE(loaded != nullptr, INVALID_HANDLE, kUnknownModule);
  const std::lock_guard lock(loaded->mutex);
  if (!loaded->functions.contains(name)) {
    const reprise_sim::KernelEntry* entry = loaded->module->FindKernel(name);
    SIM_REQUIRE(entry != nullptr, NOT_FOUND, "the module has no kernel ", name);
    loaded->functions[name] =
        functions_.Add(std::make_shared<const Function>(Function{name, loaded->module, *entry}));
  }
  *function = loaded->functions.at(name);
  return {};
}

Result Device::cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function,
                                                           int threads, size_t shared_bytes) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const auto found = functions_.Find(function);
  SIM_REQUIRE(found != nullptr, INVALID_HANDLE, kUnknownFunction);
  SIM_REQUIRE(threads > 0, INVALID_VALUE, "an empty block");
  SIM_REQUIRE(shared_bytes == 0, NOT_SUPPORTED, "dynamic shared memory is not simulated");
  const unsigned bound = found->entry.max_threads;
  *blocks = bound != 0 && std::cmp_greater(threads, bound) ? 0 : BlocksPerMultiprocessor(threads);
  return {};
}

Result Device::cuGraphCreate(CUgraph* graph, unsigned flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(flags == 0, INVALID_VALUE, "the flags must be 0");
  *graph = graphs_.Create();
  return {};
}

Result Device::cuGraphDestroy(CUgraph graph) {
  SIM_RETURN_IF_ERROR(CheckContext());
  return graphs_.Destroy(graph);
}

Result Device::cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                              CUcontext context, unsigned default_value,
                                              unsigned flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(context == context_, INVALID_VALUE, "an unknown context");
  SIM_REQUIRE(flags == 0 || flags == CU_GRAPH_COND_ASSIGN_DEFAULT, INVALID_VALUE, "unknown flags");
  return graphs_.CreateCondition(graph, flags == 0 ? std::nullopt : std::optional(default_value),
                                 handle);
}

Result Device::cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              const CUgraphEdgeData* edges, size_t count,
                              CUgraphNodeParams* params) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(count == 0 || dependencies != nullptr, INVALID_VALUE, "null dependencies");
  SIM_REQUIRE(edges == nullptr, NOT_SUPPORTED, "edge data is not simulated");
  const bool empty = params->type == CU_GRAPH_NODE_TYPE_EMPTY;
  SIM_REQUIRE(empty || params->type == CU_GRAPH_NODE_TYPE_CONDITIONAL, NOT_SUPPORTED,
              "only empty and conditional nodes are simulated here");
  SIM_REQUIRE(UnusedBytesAreZero(*params, empty ? 0 : sizeof params->conditional), INVALID_VALUE,
              "the unused bytes of the parameters must be zero");
  if (empty) return graphs_.AddEmpty(graph, {dependencies, count}, node);
  SIM_REQUIRE(params->conditional.ctx == context_, INVALID_VALUE,
              "the node's context is not its handle's");
  return graphs_.AddConditional(graph, {dependencies, count}, params->conditional, node);
}

Result Device::cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph,
                                    const CUgraphNode* dependencies, size_t count,
                                    const CUDA_KERNEL_NODE_PARAMS* params) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(count == 0 || dependencies != nullptr, INVALID_VALUE, "null dependencies");
  KernelNode kernel = {.function = functions_.Find(params->func),
                       .grid = {params->gridDimX, params->gridDimY, params->gridDimZ},
                       .block = {params->blockDimX, params->blockDimY, params->blockDimZ}};
  SIM_REQUIRE(kernel.function != nullptr, INVALID_HANDLE, kUnknownFunction);
  SIM_RETURN_IF_ERROR(CheckShape(kernel));
  SIM_REQUIRE(params->sharedMemBytes == 0, NOT_SUPPORTED, "dynamic shared memory is not simulated");
  SIM_REQUIRE(params->kernelParams != nullptr && params->kernelParams[0] != nullptr &&
                  params->extra == nullptr,
              INVALID_VALUE, "the argument must come in kernelParams");
  const size_t size = kernel.function->entry.argument_size;
  kernel.argument.resize((size + sizeof(uint64_t) - 1) / sizeof(uint64_t));
  std::memcpy(kernel.argument.data(), params->kernelParams[0], size);
  return graphs_.AddKernel(graph, {dependencies, count}, std::move(kernel), node);
}

Result Device::cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                           unsigned long long flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(flags == 0, NOT_SUPPORTED, "instantiation flags are not simulated");
  auto program = std::make_shared<Program>();
  SIM_RETURN_IF_ERROR(graphs_.Snapshot(graph, program.get()));
  auto made = std::make_shared<Executable>();
  made->program = std::move(program);
  SIM_RETURN_IF_ERROR(graphs_.Claim(graph, made));
  *executable = executables_.Add(std::move(made));
  return {};
}

Result Device::cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                                 CUgraphExecUpdateResultInfo* info) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(info != nullptr, INVALID_VALUE, "a null resultInfo");
  *info = {.result = CU_GRAPH_EXEC_UPDATE_ERROR};
  const auto found = executables_.Find(executable);
  SIM_REQUIRE(found != nullptr, INVALID_VALUE, kUnknownExecutable);
  auto program = std::make_shared<Program>();
  SIM_RETURN_IF_ERROR(graphs_.Snapshot(graph, program.get()));
  const std::lock_guard lock(found->mutex);
  SIM_RETURN_IF_ERROR(CheckUpdate(found->program->nodes, program->nodes, info));
  found->program = std::move(program);
  return {};
}

Result Device::cuGraphExecDestroy(CUgraphExec executable) {
  SIM_RETURN_IF_ERROR(CheckContext());
  WaitForAllWork();
  SIM_REQUIRE(executables_.Remove(executable) != nullptr, INVALID_VALUE, kUnknownExecutable);
  return {};
}

Result Device::cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  std::shared_ptr<Stream> queue;
  SIM_RETURN_IF_ERROR(FindStream(stream, &queue));
  const auto found = executables_.Find(executable);
  SIM_REQUIRE(found != nullptr, INVALID_VALUE, kUnknownExecutable);
  const std::lock_guard lock(found->mutex);
  if (found->stream.lock() != queue) {
    queue->Enqueue([before = found->stream, ticket = found->ticket] {
      if (const auto other = before.lock()) other->Wait(ticket);
    });
  }
  const uint64_t seed = seed_.fetch_add(1, std::memory_order_relaxed);
  found->stream = queue;
  found->ticket =
      Enqueue(*queue, [program = found->program, seed] { return RunProgram(*program, seed); });
  return {};
}

}  // namespace reprise::sim
