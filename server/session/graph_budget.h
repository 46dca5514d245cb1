// Runs a session's work on one graph within that graph's budget and the limits on memory.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "server/backend/backend.h"

namespace reprise {

// Past its first MiB, what `work` holds is charged to `queue` as it grows, and given back at the
// end. The work ends early once nobody waits for it. See Budget for the rest.
absl::Status WithinBudget(Queue& queue, int64_t description_bytes, int plans,
                          absl::FunctionRef<absl::Status()> work);

}  // namespace reprise
