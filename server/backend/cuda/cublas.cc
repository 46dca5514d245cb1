#include "server/backend/cuda/cublas.h"

#include <dlfcn.h>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"

namespace reprise::cuda {
namespace {

// cuda.h maps some of these names to versioned ones, members included.
#define REPRISE_CAPTURE_FUNCTIONS(X) \
  X(cuStreamCreate)                  \
  X(cuStreamBeginCaptureToGraph)     \
  X(cuStreamGetCaptureInfo) X(cuStreamEndCapture) X(cuGraphAddEmptyNode)

class Cublas {
 public:
  // Null if a library or a function is missing.
  static Cublas* Get() {
    static Cublas* const kOpened = [] {
      static auto* const kOnly = new Cublas;
      return kOnly->Open() ? kOnly : nullptr;
    }();
    return kOpened;
  }

  CUresult Capture(ProductRequest& request) {
    const absl::MutexLock lock(mutex_);
    CUresult result =
        stream_ != nullptr ? CUDA_SUCCESS : cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
    if (result == CUDA_SUCCESS && handle_ == nullptr) result = ResultOf(create_(&handle_));
    // Setting the stream takes the workspace away, so it comes first.
    if (result == CUDA_SUCCESS) result = ResultOf(set_stream_(handle_, stream_));
    if (result == CUDA_SUCCESS)
      result = ResultOf(set_workspace_(handle_, request.workspace, request.workspace_bytes));
    // Thread-local, so that other sessions may allocate meanwhile.
    const bool follows = request.tail != nullptr;
    if (result == CUDA_SUCCESS) {
      result = cuStreamBeginCaptureToGraph(stream_, request.graph,
                                           follows ? &request.tail : nullptr, nullptr,
                                           follows ? 1 : 0, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    }
    if (result != CUDA_SUCCESS) return result;
    result = Multiply(request);
    CUgraph same = nullptr;
    const CUresult ended = cuStreamEndCapture(stream_, &same);
    return result != CUDA_SUCCESS ? result : ended;
  }

 private:
  static CUresult ResultOf(int status) {
    constexpr int kAllocationFailed = 3;
    return status == 0                   ? CUDA_SUCCESS
           : status == kAllocationFailed ? CUDA_ERROR_OUT_OF_MEMORY
                                         : CUDA_ERROR_NOT_SUPPORTED;
  }

  bool Open() {
    void* const blas = dlopen("libcublas.so.13", RTLD_NOW | RTLD_LOCAL);
    void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    bool found = blas != nullptr && driver != nullptr;
    const auto find = [&]<typename Function>(void* library, const char* name, Function*& function) {
      if (found) function = reinterpret_cast<Function*>(dlsym(library, name));
      found = function != nullptr;
    };
#define REPRISE_TEXT(name) #name
#define REPRISE_FIND(name) find(driver, REPRISE_TEXT(name), name);
    REPRISE_CAPTURE_FUNCTIONS(REPRISE_FIND)
#undef REPRISE_FIND
#undef REPRISE_TEXT
    find(blas, "cublasCreate_v2", create_);
    find(blas, "cublasSetStream_v2", set_stream_);
    find(blas, "cublasSetWorkspace_v2", set_workspace_);
    find(blas, "cublasDgemm_v2_64", gemm_);
    return found;
  }

  // cuBLAS is column-major, so it computes the transpose: right.T @ left.T.
  CUresult Multiply(ProductRequest& r) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const double one = 1;
    const double zero = 0;
    CUresult result =
        ResultOf(gemm_(handle_, r.right_transposed, r.left_transposed, r.columns, r.rows, r.terms,
                       &one, r.right, r.right_transposed ? r.terms : r.columns, r.left,
                       r.left_transposed ? r.rows : r.terms, &zero, r.result, r.columns));
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUgraphNode* last = nullptr;
    size_t count = 0;
    if (result == CUDA_SUCCESS)
      result = cuStreamGetCaptureInfo(stream_, &status, nullptr, nullptr, &last, nullptr, &count);
    if (result != CUDA_SUCCESS) return result;
    if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE || count == 0)
      return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    r.tail = last[0];
    return count == 1 ? CUDA_SUCCESS : cuGraphAddEmptyNode(&r.tail, r.graph, last, count);
  }

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define REPRISE_DECLARE(name) decltype(&::name) name = nullptr;
  REPRISE_CAPTURE_FUNCTIONS(REPRISE_DECLARE)
#undef REPRISE_DECLARE
  // A handle is a pointer, and an enum an int, of which 1 says "transposed".
  int (*create_)(void**) = nullptr;
  int (*set_stream_)(void*, CUstream) = nullptr;
  int (*set_workspace_)(void*, void*, size_t) = nullptr;
  int (*gemm_)(void*, int, int, int64_t, int64_t, int64_t, const double*, const double*, int64_t,
               const double*, int64_t, const double*, double*, int64_t) = nullptr;

  absl::Mutex mutex_;
  CUstream stream_ ABSL_GUARDED_BY(mutex_) = nullptr;
  void* handle_ ABSL_GUARDED_BY(mutex_) = nullptr;
};

}  // namespace

bool OpenCublas() { return Cublas::Get() != nullptr; }

CUresult CaptureProduct(ProductRequest* request) { return Cublas::Get()->Capture(*request); }

}  // namespace reprise::cuda
