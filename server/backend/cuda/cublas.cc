#include "server/backend/cuda/cublas.h"

#include "server/backend/cuda/vendor.h"

namespace reprise::cuda {

// A handle is a pointer, and an enum an int, of which 1 says "transposed".
CUresult CaptureProduct(ProductRequest* request) {
  return WithCaptureStream([&r = *request](CaptureStream& stream) {
    static void* handle = nullptr;
    CUresult result = handle != nullptr ? CUDA_SUCCESS : kCublas.Call("cublasCreate_v2", &handle);
    // Setting the stream takes the workspace away, so it comes first.
    if (result == CUDA_SUCCESS)
      result = kCublas.Call("cublasSetStream_v2", handle, stream.handle());
    if (result == CUDA_SUCCESS)
      result = kCublas.Call("cublasSetWorkspace_v2", handle, r.workspace, r.workspace_bytes);
    if (result != CUDA_SUCCESS) return result;
    const double one = 1;
    const double zero = 0;
    // cuBLAS is column-major, so it computes the transpose: right.T @ left.T.
    return stream.Capture(r.graph, r.tail, [&] {
      return kCublas.Call("cublasDgemm_v2_64", handle, int{r.right_transposed},
                          int{r.left_transposed}, r.columns, r.rows, r.terms, &one, r.right,
                          r.right_transposed ? r.terms : r.columns, r.left,
                          r.left_transposed ? r.rows : r.terms, &zero, r.result, r.columns);
    });
  });
}

}  // namespace reprise::cuda
