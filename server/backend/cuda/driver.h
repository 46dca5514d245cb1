// The function table through which the CUDA back end reaches the driver and the compiler.
#pragma once

#include <cuda.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace reprise::cuda {

// cuda.h maps several of these names to versioned ones (cuMemAlloc_v2), members included.
#define REPRISE_DRIVER_FUNCTIONS(X)              \
  X(cuInit)                                      \
  X(cuGetErrorString)                            \
  X(cuDriverGetVersion)                          \
  X(cuDeviceGetCount)                            \
  X(cuDeviceGet)                                 \
  X(cuDeviceGetName)                             \
  X(cuDeviceGetAttribute)                        \
  X(cuDeviceTotalMem)                            \
  X(cuDevicePrimaryCtxRetain)                    \
  X(cuDevicePrimaryCtxRelease)                   \
  X(cuCtxSetCurrent)                             \
  X(cuStreamCreate)                              \
  X(cuStreamDestroy)                             \
  X(cuStreamSynchronize)                         \
  X(cuEventCreate)                               \
  X(cuEventDestroy)                              \
  X(cuEventRecord)                               \
  X(cuEventQuery)                                \
  X(cuEventSynchronize)                          \
  X(cuMemAlloc)                                  \
  X(cuMemFree)                                   \
  X(cuDeviceGetDefaultMemPool)                   \
  X(cuMemPoolSetAttribute)                       \
  X(cuMemPoolGetAttribute)                       \
  X(cuMemPoolTrimTo)                             \
  X(cuMemAllocAsync)                             \
  X(cuMemFreeAsync)                              \
  X(cuMemHostRegister)                           \
  X(cuMemHostUnregister)                         \
  X(cuMemHostAlloc)                              \
  X(cuMemFreeHost)                               \
  X(cuMemsetD8Async)                             \
  X(cuMemcpyHtoDAsync)                           \
  X(cuMemcpyDtoHAsync)                           \
  X(cuMemcpyDtoDAsync)                           \
  X(cuModuleLoadData)                            \
  X(cuModuleLoadDataEx)                          \
  X(cuModuleUnload)                              \
  X(cuModuleGetFunction)                         \
  X(cuFuncGetParamInfo)                          \
  X(cuFuncGetAttribute)                          \
  X(cuFuncSetAttribute)                          \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuGraphCreate)                               \
  X(cuGraphDestroy)                              \
  X(cuGraphConditionalHandleCreate)              \
  X(cuGraphAddNode)                              \
  X(cuGraphAddKernelNode)                        \
  X(cuGraphKernelNodeSetAttribute)               \
  X(cuGraphInstantiateWithFlags)                 \
  X(cuGraphExecUpdate)                           \
  X(cuGraphExecDestroy)                          \
  X(cuGraphLaunch)

// All members may be called from any thread.
struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define REPRISE_DECLARE(name) decltype(&::name) name = nullptr;
  REPRISE_DRIVER_FUNCTIONS(REPRISE_DECLARE)
#undef REPRISE_DECLARE

  // By name: what Device::CallLibrary calls in place of a library's host code, which would go round
  // this table to the real driver. The system's driver has none.
  std::map<std::string, CUresult (*)(void* request), std::less<>> stand_ins;

  // Turns CUDA source into an image for cuModuleLoadData; `architecture` is 90 for sm_90.
  std::function<absl::StatusOr<std::string>(std::string_view source, int architecture)> compile;
  // The compiler, its version and its flags: part of the code cache's key.
  std::string compiler_identity;
  bool has_cublas = false;
  bool has_cufft = false;
  bool has_cusolver = false;
};

// Makes the table. NOT_FOUND means that the machine has no GPU; any other error, that it has one
// which cannot be used.
using DriverLoader = std::function<absl::StatusOr<Driver>()>;

// The table of libcuda.so.1 and NVRTC, both opened at run time.
absl::StatusOr<Driver> LoadSystemDriver();

}  // namespace reprise::cuda
