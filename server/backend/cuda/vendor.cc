#include "server/backend/cuda/vendor.h"

#include <dlfcn.h>

#include "absl/synchronization/mutex.h"

namespace reprise::cuda {
namespace {

// Two steps, so that a name is first mapped to its versioned symbol.
#define REPRISE_TEXT(name) #name
#define REPRISE_DRIVER(name) DriverFunction<decltype(::name)>(REPRISE_TEXT(name))

// A driver that has loaded has all of these.
template <typename Function>
Function* DriverFunction(const char* name) {
  return reinterpret_cast<Function*>(VendorLibrary{"libcuda.so.1", 0}.Find(name));
}

}  // namespace

bool VendorLibrary::Open() const { return dlopen(file, RTLD_LAZY | RTLD_LOCAL) != nullptr; }

void* VendorLibrary::Find(const std::string& name) const {
  void* const library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  return library != nullptr ? dlsym(library, name.c_str()) : nullptr;
}

CUresult CaptureStream::Capture(CUgraph graph, CUgraphNode& tail,
                                absl::FunctionRef<CUresult()> work) const {
  // Thread-local, so that other sessions may allocate meanwhile.
  const bool follows = tail != nullptr;
  CUresult result = REPRISE_DRIVER(cuStreamBeginCaptureToGraph)(
      handle_, graph, follows ? &tail : nullptr, nullptr, follows ? 1 : 0,
      CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  if (result != CUDA_SUCCESS) return result;
  result = work();
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUgraphNode* last = nullptr;
  size_t count = 0;
  if (result == CUDA_SUCCESS)
    result = REPRISE_DRIVER(cuStreamGetCaptureInfo)(handle_, &status, nullptr, nullptr, &last,
                                                    nullptr, &count);
  if (result == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
    result = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  if (result == CUDA_SUCCESS && count == 1) tail = last[0];
  if (result == CUDA_SUCCESS && count != 1)
    result = REPRISE_DRIVER(cuGraphAddEmptyNode)(&tail, graph, last, count);
  CUgraph same = nullptr;
  const CUresult ended = REPRISE_DRIVER(cuStreamEndCapture)(handle_, &same);
  return result != CUDA_SUCCESS ? result : ended;
}

CUresult WithCaptureStream(absl::FunctionRef<CUresult(CaptureStream&)> use) {
  static absl::Mutex mutex(absl::kConstInit);
  static CUstream handle = nullptr;
  const absl::MutexLock lock(mutex);
  const CUresult result = handle != nullptr
                              ? CUDA_SUCCESS
                              : REPRISE_DRIVER(cuStreamCreate)(&handle, CU_STREAM_NON_BLOCKING);
  CaptureStream stream(handle);
  return result != CUDA_SUCCESS ? result : use(stream);
}

#undef REPRISE_DRIVER
#undef REPRISE_TEXT

}  // namespace reprise::cuda
