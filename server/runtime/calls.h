// Fills in the `sort` and `kernel` nodes of a job.
#pragma once

#include <functional>

#include "server/backend/backend.h"

namespace reprise {

// Checks what depends on the sizes or on the kernel's own code. Every address is still 0.
absl::StatusOr<ExternalJob> PrepareExternal(Backend& backend, const Plan& plan,
                                            const External& external, const Sizes& sizes);

// Fills in the addresses, from those of the symbols and of the scratch memory.
void PlaceExternal(const External& external, const std::function<uint64_t(int)>& address_of,
                   uint64_t scratch, ExternalJob& job);

}  // namespace reprise
