// What tells one run from another: its graph, and its arguments as it began.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "proto/stored.pb.h"
#include "server/runtime/instantiate/binding.h"

namespace reprise {

// As in v1::Checkpoint.
using Digests = std::map<std::string, std::string>;

Digests DigestsOf(const v1::Graph& graph);
// It reads all buffers but a program's results.
absl::StatusOr<Digests> DigestsOf(Queue& queue, const Program& program, const Binding& binding);
// How one of those ends, if the buffer's values have that CRC-32.
std::string ValuesDigest(uint32_t crc);

// FAILED_PRECONDITION, which names the first difference.
absl::Status RequireSameGraph(const v1::Checkpoint& saved, const Digests& now);
// Without `values_too`, buffers may hold anything.
absl::Status RequireSameArguments(const v1::Checkpoint& saved, const Digests& now, bool values_too);

}  // namespace reprise
