// Which arrays hold something that may still be read.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/element/lowered.h"

namespace reprise {

// Of the ops as they are when it is made. A buffer is live between all basic blocks,
// since the replay may end there, and so is an array that is swapped or rotates.
class Liveness {
 public:
  explicit Liveness(const Lowered& lowered);

  bool Before(int basic_block, int array) const { return Has(before_[basic_block], array); }
  bool After(int basic_block, int array) const { return Has(after_[basic_block], array); }

 private:
  using Bits = std::vector<uint64_t>;
  bool Has(const Bits& bits, int array) const;

  std::vector<bool> always_;  // by symbol
  // For the temporaries that some basic block reads before it writes them.
  std::map<int, int> bit_of_;
  Budget::Loan bits_;
  std::vector<Bits> before_;
  std::vector<Bits> after_;
};

// Walks a basic block backwards. An array is absent until the walk meets it.
struct LiveWalk {
  std::map<int, bool> live;

  template <typename OpOrExit>
  void Read(const OpOrExit& reader) {
    VisitOperands(reader, [&](const ExprPtr& e) {
      if (e->kind == Expr::kLoad) live[e->id] = true;
    });
  }
  void Write(const Tables& tables, const Op& op);
  // Whether the op is a map whose store cannot fail and is never loaded.
  bool IsDead(const Op& op, int basic_block, const Liveness& liveness) const;
};

}  // namespace reprise
