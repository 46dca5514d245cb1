#include "server/compiler/passes/element/liveness.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <utility>

#include "server/compiler/ir/element/access.h"

namespace reprise {

Liveness::Liveness(const Lowered& lowered) {
  for (int id = 0; id < std::ssize(lowered.symbols); ++id)
    always_.push_back(lowered.symbols[id].role != Symbol::kTemporary ||
                      lowered.swaps.contains(id) || lowered.symbols[id].rotates);
  std::vector<LiveWalk> walks(lowered.basic_blocks.size());
  for (size_t k = 0; k < walks.size(); ++k) {
    const LoweredBlock& basic_block = lowered.basic_blocks[k];
    walks[k].Read(basic_block.exit);
    for (const Op& op : basic_block.ops | std::views::reverse) {
      walks[k].Write(lowered, op);
      walks[k].Read(op);
    }
    for (const Member& member : basic_block.group) {
      for (int array : member.call().reads) walks[k].live[array] = true;
      for (int array : member.call().writes) walks[k].live[array] = true;
    }
    for (const auto& [array, live] : walks[k].live) {
      if (live && lowered.symbols[array].role == Symbol::kTemporary)
        bit_of_.emplace(array, bit_of_.size());
    }
  }
  const size_t words = (bit_of_.size() + 63) / 64;
  bits_.Add(2 * walks.size() * words * sizeof(uint64_t));
  before_.assign(walks.size(), Bits(words));
  after_ = before_;
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t k = walks.size(); k-- > 0;) {
      Budget::Spend(20 + words + 10 * walks[k].live.size());
      for (int next : lowered.Successors(k))
        std::ranges::transform(after_[k], before_[next], after_[k].begin(), std::bit_or());
      Bits bits = after_[k];
      for (const auto& [array, live] : walks[k].live) {
        const auto found = bit_of_.find(array);
        if (found == bit_of_.end()) continue;
        const uint64_t bit = uint64_t{1} << found->second % 64;
        uint64_t& word = bits[found->second / 64];
        word = live ? word | bit : word & ~bit;
      }
      changed |= bits != before_[k];
      before_[k] = std::move(bits);
    }
  }
}

bool Liveness::Has(const Bits& bits, int array) const {
  if (always_[array]) return true;
  const auto found = bit_of_.find(array);
  return found != bit_of_.end() && (bits[found->second / 64] >> found->second % 64 & 1) != 0;
}

void LiveWalk::Write(const Tables& tables, const Op& op) {
  if (Overwrites(tables, op)) live[op.target->id] = false;
}

bool LiveWalk::IsDead(const Op& op, int basic_block, const Liveness& liveness) const {
  if (op.kind != Op::kMap || op.alone() || !op.target || op.target->effects) return false;
  const auto found = live.find(op.target->id);
  return !(found == live.end() ? liveness.After(basic_block, op.target->id) : found->second);
}

}  // namespace reprise
