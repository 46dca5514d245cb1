// The device's graphs and executables.
#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "tests/sim/device.h"
#include "tests/sim/radix_sort.h"

namespace reprise::sim {
namespace {

constexpr char kUnknownExecutable[] = "an unknown or destroyed executable";

// Whether the bytes of `params` but for its type and the `used` ones of its union are zero.
bool UnusedBytesAreZero(const CUgraphNodeParams& params, size_t used) {
  const auto bytes = std::as_bytes(std::span(&params, 1));
  const auto zero = [](std::byte byte) { return byte == std::byte{0}; };
  return std::ranges::all_of(std::as_bytes(std::span(params.reserved0)), zero) &&
         std::ranges::all_of(bytes.subspan(offsetof(CUgraphNodeParams, reserved1) + used), zero);
}

}  // namespace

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
  KernelNode kernel;
  SIM_RETURN_IF_ERROR(MakeKernelNode(*params, &kernel));
  return graphs_.AddKernel(graph, {dependencies, count}, std::move(kernel), node);
}

Result Device::cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                             const CUkernelNodeAttrValue* value) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(attribute == CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, INVALID_VALUE, "attribute ",
              attribute, " is not simulated");
  SIM_REQUIRE(value != nullptr, INVALID_VALUE, "a null value");
  return graphs_.SetCooperative(node, value->cooperative != 0);
}

Result Device::radix_sort(sorting::RadixSort* sort) {
  SIM_RETURN_IF_ERROR(CheckContext());
  const size_t key_bytes = KeyBytes(*sort), value_bytes = sort->value_bytes;
  SIM_REQUIRE(value_bytes == 0 || ((value_bytes == 4 || value_bytes == 8) && !sort->descending),
              INVALID_VALUE, "CUB is not compiled for these values");
  SIM_REQUIRE(sort->rows > 0 && sort->begin_bit >= 0 && sort->begin_bit < sort->end_bit &&
                  std::cmp_less_equal(sort->end_bit, 8 * key_bytes),
              INVALID_VALUE, "no rows, or a bit range that is empty or outside the key");
  if (sort->graph == nullptr) {
    sort->temporary_bytes = TemporaryBytes(*sort);
    return {};
  }
  SIM_REQUIRE(sort->temporary_bytes >= TemporaryBytes(*sort), INVALID_VALUE,
              "too little temporary memory");
  absl::ReleasableMutexLock lock(mutex_);
  const bool loads =
      loaded_sorts_
          .emplace(sort->key_type, value_bytes, sort->descending, TemporaryBytes(*sort) == 1)
          .second;
  lock.Release();
  if (loads) WaitForAllWork();
  SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(sort->temporary, sort->temporary_bytes));
  for (const auto& [buffer, bytes] :
       {std::pair(sort->keys, key_bytes), {sort->values, value_bytes}}) {
    if (bytes == 0) continue;
    SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(buffer.current, sort->rows * bytes));
    SIM_RETURN_IF_ERROR(memory_.CheckDeviceRange(buffer.spare, sort->rows * bytes));
  }
  for (std::function<void()>& step : RadixSortSteps(*sort)) {
    CUgraphNode before = sort->tail;
    SIM_RETURN_IF_ERROR(graphs_.AddLibrary(sort->graph, {&before, before != nullptr ? 1U : 0U},
                                           {std::move(step)}, &sort->tail));
  }
  return {};
}

Result Device::cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                           unsigned long long flags) {
  SIM_RETURN_IF_ERROR(CheckContext());
  SIM_REQUIRE(flags == 0, NOT_SUPPORTED, "instantiation flags are not simulated");
  auto program = std::make_shared<Program>();
  SIM_RETURN_IF_ERROR(graphs_.Snapshot(graph, program.get()));
  auto made = std::make_shared<Executable>();
  const absl::MutexLock lock(made->mutex);
  made->program = std::move(program);
  SIM_RETURN_IF_ERROR(graphs_.Claim(graph, made));
  *executable = executables_.Add(made);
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
  const absl::MutexLock lock(found->mutex);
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
  const absl::MutexLock lock(found->mutex);
  if (found->stream.lock() != queue) {
    queue->Enqueue([before = found->stream, ticket = found->ticket] {
      if (const auto other = before.lock()) other->Wait(ticket);
    });
  }
  const uint64_t seed = seed_.fetch_add(1, std::memory_order_relaxed);
  found->stream = queue;
  ++unfinished_launches_;
  ++queue->launches;
  Enqueue(*queue,
          [this, program = found->program, seed] { return RunProgram(*program, seed, grids_); });
  found->ticket = queue->Enqueue([this, &stream = *queue] {
    --unfinished_launches_;
    --stream.launches;
  });
  return {};
}

}  // namespace reprise::sim
