// A client's own kernels.
#pragma once

#include <memory>
#include <string>

#include "server/backend/backend.h"
#include "server/backend/cache/code_cache.h"
#include "server/backend/cuda/device.h"

namespace reprise::cuda {

struct CudaKernel : UserKernel {
  std::shared_ptr<const Code> module;  // keeps `function` loaded
  CUfunction function = nullptr;
};

// See Backend::LoadKernel.
absl::StatusOr<std::shared_ptr<const UserKernel>> LoadUserKernel(const Device& device,
                                                                 CodeCache& cache, int architecture,
                                                                 const reprise::Module& module,
                                                                 const std::string& entry,
                                                                 unsigned shared_bytes);

}  // namespace reprise::cuda
