#include "server/ops/sort/kernels/capture.h"

#include "server/ops/sort/kernels/cub_sort.h"

namespace reprise::sorting {
namespace {

cudaError_t Enqueue(RadixSort& sort, cudaStream_t stream) {
  switch (sort.key_type) {
    case KeyType::kU32:
      return SortWithCub<uint32_t>(sort, stream);
    case KeyType::kU64:
      return SortWithCub<uint64_t>(sort, stream);
    case KeyType::kI32:
      return SortWithCub<int32_t>(sort, stream);
    case KeyType::kI64:
      return SortWithCub<int64_t>(sort, stream);
    case KeyType::kF32:
      return SortWithCub<float>(sort, stream);
    case KeyType::kF64:
      return SortWithCub<double>(sort, stream);
  }
  return cudaErrorInvalidValue;
}

// CUB uses one stream, so its nodes form a chain.
cudaError_t FindTail(cudaStream_t stream, CUgraphNode* tail) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaGraphNode_t* last = nullptr;
  size_t count = 0;
  const cudaError_t error =
      cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &count);
  if (error != cudaSuccess) return error;
  if (status != cudaStreamCaptureStatusActive || count != 1) {
    return cudaErrorStreamCaptureInvalidated;
  }
  *tail = last[0];
  return cudaSuccess;
}

cudaError_t Capture(RadixSort& sort, cudaStream_t stream) {
  // Thread-local, so that other sessions may allocate meanwhile.
  const size_t dependencies = sort.tail != nullptr ? 1 : 0;
  cudaError_t error =
      cudaStreamBeginCaptureToGraph(stream, sort.graph, dependencies != 0 ? &sort.tail : nullptr,
                                    nullptr, dependencies, cudaStreamCaptureModeThreadLocal);
  if (error != cudaSuccess) return error;
  error = Enqueue(sort, stream);
  if (error == cudaSuccess) error = FindTail(stream, &sort.tail);
  cudaGraph_t same_graph = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream, &same_graph);
  return error != cudaSuccess ? error : ended;
}

cudaError_t Run(RadixSort& sort) {
  cudaGetLastError();  // CUB would report an earlier call's error as its own.
  if (sort.graph == nullptr) {
    sort.temporary = nullptr;
    return Enqueue(sort, nullptr);
  }
  cudaStream_t stream = nullptr;
  cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (error != cudaSuccess) return error;
  error = Capture(sort, stream);
  cudaStreamDestroy(stream);
  return error;
}

}  // namespace

// The runtime numbers its errors as the driver does.
CUresult CaptureRadixSort(RadixSort* sort) { return static_cast<CUresult>(Run(*sort)); }

}  // namespace reprise::sorting
