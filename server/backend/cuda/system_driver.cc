#include <dlfcn.h>

#include <filesystem>

#include "server/backend/cuda/driver.h"
#include "server/backend/cuda/nvrtc.h"
#include "server/backend/cuda/vendor.h"

namespace reprise::cuda {
namespace {

bool HasDeviceFile() {
  std::error_code ignored;
  return std::filesystem::exists("/dev/nvidiactl", ignored) ||
         std::filesystem::exists("/dev/dxg", ignored);
}

}  // namespace

absl::StatusOr<Driver> LoadSystemDriver() {
  const absl::StatusCode unusable =
      HasDeviceFile() ? absl::StatusCode::kFailedPrecondition : absl::StatusCode::kNotFound;
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    return absl::Status(unusable, absl::StrCat("no CUDA driver: ", dlerror()));
  Driver driver;
// Two steps, so that the name is first mapped to its versioned symbol.
#define REPRISE_TEXT(name) #name
#define REPRISE_LOAD(name)                                                                   \
  driver.name = reinterpret_cast<decltype(driver.name)>(dlsym(library, REPRISE_TEXT(name))); \
  if (driver.name == nullptr)                                                                \
    return absl::Status(unusable, "the CUDA driver is too old: it lacks " REPRISE_TEXT(name));
  REPRISE_DRIVER_FUNCTIONS(REPRISE_LOAD)
#undef REPRISE_LOAD
#undef REPRISE_TEXT

  const CUresult result = driver.cuInit(0);
  if (result == CUDA_ERROR_NO_DEVICE) return absl::NotFoundError("the CUDA driver sees no GPU");
  if (result != CUDA_SUCCESS)
    return absl::Status(unusable, absl::StrCat("the CUDA driver does not start: error ", result));
  ASSIGN_OR_RETURN(driver.compiler_identity, NvrtcIdentity());
  driver.compile = CompileWithNvrtc;
  driver.has_cublas = kCublas.Open();
  driver.has_cufft = kCufft.Open();
  driver.has_cusolver = kCusolver.Open();
  return driver;
}

}  // namespace reprise::cuda
