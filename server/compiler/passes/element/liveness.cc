#include "server/compiler/passes/element/liveness.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "server/compiler/ir/element/access.h"

namespace reprise {
namespace {

// Walks a basic block backwards. An array is absent until the walk meets it.
struct Walk {
  std::map<int, bool> live;

  template <typename OpOrExit>
  void Read(const OpOrExit& reader) {
    VisitOperands(reader, [&](const ExprPtr& e) {
      if (e->kind == Expr::kLoad) live[e->id] = true;
    });
  }
  void Write(const Plan& plan, const Op& op) {
    if (Overwrites(plan, op)) live[op.target->id] = false;
  }
  // Whether the op is a map whose store cannot fail and is never loaded.
  bool IsDead(const Op& op, int basic_block, const Liveness& liveness) const {
    if (op.kind != Op::kMap || op.alone() || !op.target || op.target->effects) return false;
    const auto found = live.find(op.target->id);
    return !(found == live.end() ? liveness.After(basic_block, op.target->id) : found->second);
  }
};

}  // namespace

Liveness::Liveness(const Plan& plan) : plan_(plan) {
  std::vector<Walk> walks(plan.basic_blocks.size());
  for (size_t k = 0; k < walks.size(); ++k) {
    const BasicBlock& basic_block = plan.basic_blocks[k];
    walks[k].Read(basic_block.exit);
    for (const Op& op : basic_block.ops | std::views::reverse) {
      walks[k].Write(plan, op);
      walks[k].Read(op);
    }
    for (const Member& member : basic_block.group) {
      for (int array : member.call().reads) walks[k].live[array] = true;
      for (int array : member.call().writes) walks[k].live[array] = true;
    }
    for (const auto& [array, live] : walks[k].live) {
      if (live && plan.symbols[array].role == Symbol::kTemporary)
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
      for (int next : plan.Successors(k))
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
  if (plan_.symbols[array].role != Symbol::kTemporary || plan_.swaps.contains(array)) return true;
  const auto found = bit_of_.find(array);
  return found != bit_of_.end() && (bits[found->second / 64] >> found->second % 64 & 1) != 0;
}

void DropDeadOps(Plan& plan) {
  const Liveness liveness(plan);
  for (int index = 0; index < std::ssize(plan.basic_blocks); ++index) {
    BasicBlock& basic_block = plan.basic_blocks[index];
    std::set<int> used;
    const auto use = [&](const ExprPtr& e) {
      if (e->kind == Expr::kValue) used.insert(e->id);
    };
    Walk walk;
    VisitOperands(basic_block.exit, use);
    walk.Read(basic_block.exit);
    std::vector<Op> kept;
    for (Op& op : basic_block.ops | std::views::reverse) {
      bool needed = op.kind == Op::kStep || op.kind == Op::kReduce
                        ? used.contains(op.result)
                        : !walk.IsDead(op, index, liveness);
      VisitOperands(op, [&](const ExprPtr& e) { needed |= e->site != kNone; });
      if (!needed) continue;
      VisitOperands(op, use);
      walk.Write(plan, op);
      walk.Read(op);
      kept.push_back(std::move(op));
    }
    basic_block.ops.assign(kept.rbegin(), kept.rend());
  }
}

void DropDeadStores(Plan& plan, int index, const Liveness& liveness) {
  const BasicBlock& basic_block = plan.basic_blocks[index];
  Walk walk;
  walk.Read(basic_block.exit);
  for (int stage = basic_block.last_stage; stage >= basic_block.first_stage; --stage) {
    // Every load of a stage sees what was there before it.
    for (FusedLoop& fused : plan.stages[stage].fused_loops) {
      for (Op& op : fused.ops | std::views::reverse) {
        if (walk.IsDead(op, index, liveness)) op.target = nullptr;
        walk.Write(plan, op);
      }
    }
    for (const FusedLoop& fused : plan.stages[stage].fused_loops) {
      for (const Op& op : fused.ops) walk.Read(op);
    }
    for (const Op& op : plan.stages[stage].scalars.steps) walk.Read(op);
  }
}

}  // namespace reprise
