#include "server/session/graph_budget.h"

#include <vector>

#include "server/base/abandon.h"
#include "server/compiler/ir/budget.h"

namespace reprise {

absl::Status WithinBudget(Queue& queue, int64_t description_bytes, int plans,
                          absl::FunctionRef<absl::Status()> work) {
  // So a session that is full can still set a parameter.
  int64_t covered = 1 << 20;
  std::vector<HostCharge> charges;
  const Budget budget(description_bytes, plans, [&](int64_t bytes) -> absl::Status {
    if (Abandoned()) return AbandonedError();
    if (bytes <= covered) return absl::OkStatus();
    ASSIGN_OR_RETURN(charges.emplace_back(), queue.Charge(bytes - covered));
    covered = bytes;
    return absl::OkStatus();
  });
  return Budget::Guard(work);
}

}  // namespace reprise
