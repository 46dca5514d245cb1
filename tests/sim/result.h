// How a simulated driver call ends.
#pragma once

#include <cuda.h>

#include <string>

#include "absl/strings/str_cat.h"

namespace reprise::sim {

struct [[nodiscard]] Result {
  CUresult code = CUDA_SUCCESS;
  // The rule that was broken, which the real driver would not tell.
  std::string why;

  bool ok() const { return code == CUDA_SUCCESS; }
};

}  // namespace reprise::sim

// Unless `condition` holds, returns CUDA_ERROR_`error` with the other arguments as the reason.
#define SIM_REQUIRE(condition, error, ...)                                            \
  do {                                                                                \
    if (!(condition)) {                                                               \
      return ::reprise::sim::Result{CUDA_ERROR_##error, ::absl::StrCat(__VA_ARGS__)}; \
    }                                                                                 \
  } while (false)

#define SIM_RETURN_IF_ERROR(call)                                            \
  do {                                                                       \
    if (::reprise::sim::Result result = (call); !result.ok()) return result; \
  } while (false)
