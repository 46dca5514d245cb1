// NVIDIA's libraries, which are opened at run time, and the stream on which their calls are
// captured.
#pragma once

#include <cuda.h>

#include <string>

#include "absl/functional/function_ref.h"

namespace reprise::cuda {

struct VendorLibrary {
  const char* file;
  int out_of_memory;  // the status that says so

  bool Open() const;
  // The arguments must have exactly the types that the function takes, but that any pointer will
  // do.
  template <typename... Arguments>
  CUresult Call(const std::string& name, Arguments... arguments) const {
    auto* const function = reinterpret_cast<int (*)(Arguments...)>(Find(name));
    if (function == nullptr) return CUDA_ERROR_NOT_FOUND;
    const int status = function(arguments...);
    return status == 0               ? CUDA_SUCCESS
           : status == out_of_memory ? CUDA_ERROR_OUT_OF_MEMORY
                                     : CUDA_ERROR_NOT_SUPPORTED;
  }
  void* Find(const std::string& name) const;
};

inline constexpr VendorLibrary kCublas = {"libcublas.so.13", 3};
inline constexpr VendorLibrary kCufft = {"libcufft.so.12", 2};
inline constexpr VendorLibrary kCusolver = {"libcusolver.so.12", 2};

class CaptureStream {
 public:
  explicit CaptureStream(CUstream handle) : handle_(handle) {}
  CUstream handle() const { return handle_; }
  // Adds what `work` launches to the graph, after `tail` unless that is null. `tail` becomes the
  // last node added.
  CUresult Capture(CUgraph graph, CUgraphNode& tail, absl::FunctionRef<CUresult()> work) const;

 private:
  CUstream handle_;
};

// One thread at a time has the stream, and with it the libraries' handles. The one device's primary
// context must be current.
CUresult WithCaptureStream(absl::FunctionRef<CUresult(CaptureStream&)> use);

}  // namespace reprise::cuda
