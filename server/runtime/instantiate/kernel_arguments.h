// The values of a job's kernel arguments.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "server/runtime/instantiate/allocate.h"
#include "server/runtime/instantiate/choose.h"
#include "server/runtime/instantiate/scratch.h"

namespace reprise {

// A view of a job whose buffers, launches and memory are in place.
struct JobArguments {
  const Chosen& chosen;
  const Allocated& allocated;
  const std::vector<Launch>& launches;
  const ScratchLayout& scratch;
  const std::map<std::pair<int, int>, int64_t>& kept;  // as LayOutShared gives it
  uint64_t state_address;
  uint64_t scratch_address;

  // Of a buffer, a part of a matrix, or a temporary that has memory or a home.
  uint64_t AddressOf(int symbol) const;
  // For a kernel with that launch. A KernelArgument::kConditional is 0.
  uint64_t ValueOf(const KernelArgument& argument, const Launch& launch) const;
};

}  // namespace reprise
