// The values of a job's kernel arguments.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "server/runtime/instantiate/scratch.h"

namespace reprise {

// A view of a job whose buffers, launches and memory are in place.
struct JobArguments {
  const PreparedJob& prepared;
  const std::map<int, const DeviceRows*>& rows;  // by part
  const ScratchLayout& scratch;
  const std::map<std::pair<int, int>, int64_t>& kept;  // as LayOutShared gives it

  // Of a buffer, a part of a matrix, or a temporary that has memory or a home.
  uint64_t AddressOf(int symbol) const;
  // For a kernel with that launch. A KernelArgument::kConditional is 0.
  uint64_t ValueOf(const KernelArgument& argument, const Launch& launch) const;
};

}  // namespace reprise
