// The CPU back end: the same plan, compiled by the system's C++ compiler and run on a thread pool.
#pragma once

#include <memory>
#include <string>

#include "server/backend/backend.h"
#include "server/backend/cache/code_cache.h"

namespace reprise {

// `compiler` is GCC or Clang. With `threads` at 0, it uses every processor that it may.
std::unique_ptr<Backend> NewCpuBackend(CodeCache& cache, std::string compiler, int threads,
                                       const BackendOptions& options = {});

}  // namespace reprise
