// Which arrays hold something that may still be read, and the removal of what nothing reads.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/plan/plan.h"

namespace reprise {

// Of the ops as they are when it is made, before fusion. A buffer is live between all basic blocks,
// since the replay may end there, and so is an array that is swapped.
class Liveness {
 public:
  explicit Liveness(const Plan& plan);

  bool Before(int basic_block, int array) const { return Has(before_[basic_block], array); }
  bool After(int basic_block, int array) const { return Has(after_[basic_block], array); }

 private:
  using Bits = std::vector<uint64_t>;
  bool Has(const Bits& bits, int array) const;

  const Plan& plan_;
  std::map<int, int>
      bit_of_;  // for the temporaries that some basic block reads before it writes them
  Budget::Loan bits_;
  std::vector<Bits> before_;
  std::vector<Bits> after_;
};

// Before fusion: drops the ops that cannot fail, and whose results nothing reads.
void DropDeadOps(Plan& plan);

// After fusion: drops the stores of a basic block's maps that nothing loads.
void DropDeadStores(Plan& plan, int basic_block, const Liveness& liveness);

}  // namespace reprise
