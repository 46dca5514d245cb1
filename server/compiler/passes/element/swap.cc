#include "server/compiler/passes/element/swap.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/element/access.h"
#include "server/compiler/passes/element/liveness.h"
#include "server/compiler/passes/element/schedule.h"

namespace reprise {
namespace {

// `basic_block` without op `copy`, which is `target = source`, if a swap can stand for it.
std::optional<LoweredBlock> WithoutCopy(const Lowered& lowered, LoweredBlock basic_block,
                                        size_t copy, int target, int source, bool source_lives_on) {
  // Until the source is overwritten its memory is the target's, and has its contents only as long
  // as the target has.
  bool overwritten = false;
  bool lost = false;
  const auto exchange = [&](const ExprPtr& load) {
    const int other = load->id == target ? source : target;
    const bool moves = load->id == target || (load->id == source && overwritten);
    return moves ? Load(other, load->type, load->args) : load;
  };
  const auto rename = [&](const ExprPtr& expr) { return MapLoads(expr, exchange); };
  basic_block.ops.erase(basic_block.ops.begin() + copy);
  for (size_t k = copy; k < basic_block.ops.size(); ++k) {
    Op& op = basic_block.ops[k];
    const bool overwrites = !overwritten && Writes(op, source);
    lost |= Writes(op, target);
    if (!overwritten && lost && Reads(op, source)) return std::nullopt;
    if (overwrites && !Overwrites(lowered, op)) return std::nullopt;
    MapExpressions(op, rename);
    if (overwrites) op.target = Load(target, op.target->type, op.target->args);
    overwritten |= overwrites;
  }
  if (!overwritten && (source_lives_on || (lost && Reads(basic_block.exit, source))))
    return std::nullopt;
  MapExpressions(basic_block.exit, rename);
  return basic_block;
}

class Swapper {
 public:
  explicit Swapper(Lowered& lowered) : lowered_(lowered), liveness_(lowered) {
    for (int id : lowered.LibraryCallSymbols()) fixed_.insert(id);
    for (const LoopBlocks& loop : lowered.loops) {
      if (!loop.owed) continue;
      VisitOperands(*loop.owed, [&](const ExprPtr& e) {
        if (e->kind == Expr::kLoad) fixed_.insert(e->id);
      });
    }
    for (const LoweredBlock& basic_block : lowered.basic_blocks) {
      for (const Op& op : basic_block.ops) {
        if (op.segments) fixed_.insert({op.segments->offsets, op.segments->input});
      }
    }
  }

  void Run() {
    std::vector<std::set<int>> flipped(lowered_.basic_blocks.size());
    for (size_t index = 0; index < flipped.size(); ++index) {
      const LoweredBlock& basic_block = lowered_.basic_blocks[index];
      for (size_t k = 0; basic_block.depth > 0 && k < basic_block.ops.size();)
        k += TrySwap(index, k, flipped[index]) ? 0 : 1;
    }
    // Only now, since the arrays in there count as always live.
    lowered_.swaps = std::move(swaps_);
    for (size_t index = 0; index < flipped.size(); ++index)
      AddParities(lowered_.basic_blocks[index], flipped[index]);
  }

 private:
  bool MaySwap(int array, int other) const {
    const Symbol& symbol = lowered_.symbols[array];
    if (symbol.matrix != kNone || symbol.rotates || fixed_.contains(array)) return false;
    if (swaps_.contains(array) && swaps_.at(array).partner != other) return false;
    return symbol.role == Symbol::kTemporary ||
           (symbol.written && lowered_.symbols[other].role == Symbol::kTemporary);
  }

  // `flipped` has the arrays that the basic block swaps already.
  bool TrySwap(int index, size_t k, std::set<int>& flipped) {
    LoweredBlock& basic_block = lowered_.basic_blocks[index];
    const Op& op = basic_block.ops[k];
    if (!Overwrites(lowered_, op) || op.guard || op.alone() ||
        !IsWhole(lowered_, op.domain, *op.value))
      return false;
    const int target = op.target->id;
    const int source = op.value->id;
    if (target == source || flipped.contains(target) || !MaySwap(target, source) ||
        !MaySwap(source, target))
      return false;
    const auto live = [&](int array) {
      return liveness_.After(index, flipped.contains(array) ? swaps_.at(array).partner : array);
    };
    const auto live_if_swapped = [&](int array) {
      return live(array == target ? source : array == source ? target : array);
    };
    Budget::Spend(20 * basic_block.ops.size());
    std::optional<LoweredBlock> changed =
        WithoutCopy(lowered_, basic_block, k, target, source, live(source));
    if (!changed || EarliestSchedule(lowered_, index, *changed, live_if_swapped).streams >=
                        EarliestSchedule(lowered_, index, basic_block, live).streams)
      return false;
    if (!swaps_.contains(target)) {
      const int parity = lowered_.symbols.size();
      lowered_.symbols.push_back({.name = "parity", .type = Type::kBool, .hidden = true});
      swaps_[target] = {source, parity};
      swaps_[source] = {target, parity};
    }
    flipped.insert({target, source});
    basic_block = *std::move(changed);
    return true;
  }

  void AddParities(LoweredBlock& basic_block, const std::set<int>& flipped) {
    const auto note = [&](int array) {
      if (!lowered_.swaps.contains(array) || basic_block.parities.contains(array)) return;
      const Swap& swap = lowered_.swaps.at(array);
      const int value = lowered_.values.size();
      lowered_.values.push_back({Type::kBool, swap.parity});
      basic_block.parities[array] = basic_block.parities[swap.partner] = value;
      if (flipped.contains(array)) {
        basic_block.exit.commits[swap.parity] =
            Call(Function::kNot, Type::kBool, {Leaf(Expr::kValue, Type::kBool, value)});
      }
    };
    const auto look = [&](const ExprPtr& e) {
      if (e->kind == Expr::kLoad) note(e->id);
    };
    for (const Op& op : basic_block.ops) {
      VisitOperands(op, look);
      if (op.target) look(op.target);
    }
    for (int array : flipped) note(array);
    VisitOperands(Exit(basic_block.exit), look);
  }

  Lowered& lowered_;
  const Liveness liveness_;
  std::set<int> fixed_;  // arrays whose address is taken once
  std::map<int, Swap> swaps_;
};

}  // namespace

void SwapInsteadOfCopying(Lowered& lowered) { Swapper(lowered).Run(); }

}  // namespace reprise
