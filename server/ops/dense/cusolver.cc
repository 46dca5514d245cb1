#include "server/ops/dense/cusolver.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "server/backend/cuda/vendor.h"

namespace reprise::dense {
namespace {

// A handle is a pointer, and an enum an int, of which 0 says "as it is" and "the lower triangle".
class SolverCalls {
 public:
  SolverCalls(const Call& call, void* handle) : call_(call), handle_(handle) {}

  // In elements.
  CUresult WorkLength(int& length) const {
    const auto [a, second, third, fourth] = call_.arrays;
    const int m = call_.rows;
    const int n = call_.columns;
    switch (call_.kind) {
      case Call::kSolve:
        return Invoke("getrf_bufferSize", n, n, a, n, &length);
      case Call::kCholesky:
        return Invoke("potrf_bufferSize", 0, n, a, n, &length);
      case Call::kReflect:
        return Invoke("geqrf_bufferSize", m, n, a, m, &length);
      case Call::kExpand:
        return Invoke(call_.complex ? "ungqr_bufferSize" : "orgqr_bufferSize", m, n, call_.count, a,
                      m, second, &length);
      default:
        return CUDA_ERROR_NOT_SUPPORTED;
    }
  }

  // `spare` takes a status that would hide that of the factorisation.
  CUresult Run(int length, void* spare) const {
    const auto [a, second, third, fourth] = call_.arrays;
    const int m = call_.rows;
    const int n = call_.columns;
    switch (call_.kind) {
      case Call::kSolve: {
        const CUresult result = Invoke("getrf", n, n, a, n, call_.work, second, call_.info);
        return result != CUDA_SUCCESS || call_.count == 0
                   ? result
                   : Invoke("getrs", 0, n, call_.count, a, n, second, third, n, spare);
      }
      case Call::kCholesky:
        return Invoke("potrf", 0, n, a, n, call_.work, length, call_.info);
      case Call::kReflect:
        return Invoke("geqrf", m, n, a, m, second, call_.work, length, call_.info);
      default:
        return Invoke(call_.complex ? "ungqr" : "orgqr", m, n, call_.count, a, m, second,
                      call_.work, length, call_.info);
    }
  }

 private:
  template <typename... Arguments>
  CUresult Invoke(const char* name, Arguments... arguments) const {
    return cuda::kCusolver.Call(absl::StrCat("cusolverDn", call_.complex ? "Z" : "D", name),
                                handle_, arguments...);
  }

  const Call& call_;
  void* const handle_;
};

}  // namespace

CUresult CaptureFactorisation(SolverRequest* request) {
  return cuda::WithCaptureStream([&](cuda::CaptureStream& stream) {
    static void* handle = nullptr;
    CUresult result =
        handle != nullptr ? CUDA_SUCCESS : cuda::kCusolver.Call("cusolverDnCreate", &handle);
    if (result == CUDA_SUCCESS)
      result = cuda::kCusolver.Call("cusolverDnSetStream", handle, stream.handle());
    const Call& call = request->call;
    const SolverCalls calls(call, handle);
    const int64_t size = call.complex ? 16 : 8;
    if (result == CUDA_SUCCESS && request->graph == nullptr) {
      int length = 0;
      result = calls.WorkLength(length);
      request->work_bytes = (length + int64_t{1}) * size;
    }
    if (result != CUDA_SUCCESS || request->graph == nullptr) return result;
    const int length = request->work_bytes / size - 1;
    return stream.Capture(request->graph, request->tail, [&] {
      return calls.Run(length, static_cast<char*>(call.work) + length * size);
    });
  });
}

}  // namespace reprise::dense
