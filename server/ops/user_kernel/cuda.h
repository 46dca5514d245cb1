// Loads a client's own kernels.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "server/backend/cuda/toolkit.h"
#include "server/ops/user_kernel/user_kernel.h"

namespace reprise::cuda {

struct LoadedKernel {
  std::shared_ptr<const Code> module;  // keeps `function` loaded
  CUfunction function = nullptr;
  std::vector<size_t> parameter_bytes;
  int most_threads = 0;  // in a block
};

// Compiles or loads `module`, and lets its kernel have that much dynamic shared memory.
absl::StatusOr<LoadedKernel> LoadUserKernel(const Toolkit& toolkit, const UserModule& module,
                                            const std::string& entry, unsigned shared_bytes);

}  // namespace reprise::cuda
