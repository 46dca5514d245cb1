#include "bench/ladder/runtime.cuh"

namespace reprise::bench {
namespace {

using SourceGraph = Owned<cudaGraph_t, cudaGraphDestroy>;

GraphExec Instantiate(const SourceGraph& graph) {
  CUDA_CHECK(cudaGetLastError());  // Of the captured launches.
  cudaGraphExec_t exec = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&exec, graph.get()));
  return GraphExec(exec);
}

}  // namespace

cudaError_t FreeDevice(void* address) { return cudaFree(address); }

cudaDeviceProp DeviceProperties() {
  cudaDeviceProp properties;
  CUDA_CHECK(cudaGetDeviceProperties(&properties, 0));
  return properties;
}

cudaLaunchAttribute Cooperative() {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
  attribute.val.cooperative = 1;
  return attribute;
}

GraphExec CaptureGraph(cudaStream_t stream, const std::function<void()>& body) {
  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  body();
  CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
  return Instantiate(SourceGraph(graph));
}

GraphExec CaptureWhileGraph(cudaStream_t stream,
                            const std::function<void(cudaGraphConditionalHandle)>& body) {
  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaGraphCreate(&graph, 0));
  const SourceGraph owner(graph);
  cudaGraphConditionalHandle loop = 0;
  CUDA_CHECK(cudaGraphConditionalHandleCreate(&loop, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional = {loop, cudaGraphCondTypeWhile, 1};
  cudaGraphNode_t node = nullptr;
  CUDA_CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &params));
  CUDA_CHECK(cudaStreamBeginCaptureToGraph(stream, params.conditional.phGraph_out[0], nullptr,
                                           nullptr, 0, cudaStreamCaptureModeThreadLocal));
  body(loop);
  CUDA_CHECK(cudaStreamEndCapture(stream, nullptr));
  return Instantiate(owner);
}

}  // namespace reprise::bench
