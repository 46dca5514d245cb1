// The CUDA back end. All sessions share the device's primary context, with a stream each.
#pragma once

#include <memory>

#include "server/backend/backend.h"
#include "server/backend/cache/code_cache.h"
#include "server/backend/cuda/driver.h"

namespace reprise::cuda {

// Sets the variables that the driver reads as it starts. Call it before the process has threads.
void PrepareEnvironment();

// `cache` outlives it, and is cleared with it.
absl::StatusOr<std::unique_ptr<Backend>> NewCudaBackend(CodeCache& cache, Driver driver,
                                                        int ordinal,
                                                        const BackendOptions& options = {});

}  // namespace reprise::cuda
