#include "server/compiler/passes/element/schedule.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/element/access.h"

namespace reprise {
namespace {

struct Access {
  int array;
  int key;  // equal for equal OwnKeys, and 0 for none

  auto operator<=>(const Access&) const = default;
};

template <typename T>
void SortWithoutRepeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

struct Needs {
  std::vector<int> values;
  std::vector<Access> reads;
  std::vector<Access> writes;
};

// The latest stage with a read, or with a write, of one array.
class Latest {
 public:
  // The first stage in which an access with this key can follow them.
  int Allows(int key) const { return stage_ + (key == 0 || key != key_); }

  void Add(int stage, int key) {
    if (stage == stage_ && key != key_) key_ = 0;
    if (stage > stage_) key_ = key;
    stage_ = std::max(stage_, stage);
  }

 private:
  int stage_ = -1;
  int key_ = 0;  // 0 unless all its accesses in that stage agree
};

// Whether an unchecked call may follow the basic block with no test of the replay's health between.
bool LeadsToUncheckedCall(const Lowered& lowered, int basic_block) {
  std::vector<int> next = lowered.Successors(basic_block);
  // The basic blocks of a body may run on from its start.
  if (const std::optional<LoopCheck>& check = lowered.basic_blocks[basic_block].exit.check) {
    for (int k = lowered.loops[check->loop].first; k <= lowered.loops[check->loop].last; ++k)
      next.push_back(k);
  }
  return std::ranges::any_of(next,
                             [&](int k) { return lowered.basic_blocks[k].HasUncheckedCall(); });
}

class Scheduler {
 public:
  Scheduler(const Lowered& lowered, int index, const LoweredBlock& basic_block,
            const LiveAfter& live)
      : lowered_(lowered), basic_block_(basic_block), live_(live) {
    for (const Op& op : basic_block.ops) {
      Needs& needs = needs_.emplace_back();
      VisitOperands(op, [&](const ExprPtr& e) { Note(op, *e, needs); });
      VisitTargets(op, [&](const Expr& target) { needs.writes.push_back(AccessOf(op, target)); });
      if (op.totals != kNone) needs.values.push_back(op.totals);
      SortWithoutRepeats(needs.values);
      SortWithoutRepeats(needs.reads);
    }
    VisitOperands(basic_block.exit, [&](const ExprPtr& e) { Note(Op(), *e, exit_); });
    before_unchecked_call_ = LeadsToUncheckedCall(lowered, index);
  }

  // No op comes before its stage in `floors`.
  Schedule Run(const std::vector<int>& floors) const {
    std::map<int, int> ready;  // by value
    std::map<int, Latest> reads;
    std::map<int, Latest> writes;
    const auto follow = [&](int stage, const Needs& needs) {
      Budget::Spend(20 * (1 + needs.values.size() + needs.reads.size() + needs.writes.size()));
      for (int value : needs.values) stage = std::max(stage, ready[value]);
      for (const auto [array, key] : needs.reads)
        stage = std::max(stage, writes[array].Allows(key));
      for (const auto [array, key] : needs.writes)
        stage = std::max({stage, reads[array].Allows(key), writes[array].Allows(key)});
      return stage;
    };
    std::vector<int> node_starts(basic_block_.after.size());
    std::vector<int> node_ends(basic_block_.after.size());
    size_t nodes_begun = 0;
    Schedule out;
    for (size_t k = 0; k < needs_.size(); ++k) {
      const Op& op = basic_block_.ops[k];
      for (; std::cmp_less_equal(nodes_begun, op.node); ++nodes_begun) {
        int& start = node_starts[nodes_begun];
        for (int node : basic_block_.after[nodes_begun]) start = std::max(start, node_ends[node]);
        node_ends[nodes_begun] = start;
      }
      const bool loops = op.kind != Op::kStep;
      const int floor =
          std::max({floors[k], node_starts[op.node], lowered_.variant.fuse ? 0 : out.looping});
      const int stage = out.stages.emplace_back(follow(loops ? floor : 0, needs_[k]));
      for (const auto [array, key] : needs_[k].writes) writes[array].Add(stage, key);
      for (const auto [array, key] : needs_[k].reads) reads[array].Add(stage, key);
      ready[op.result] = stage + (op.kind == Op::kReduce || op.kind == Op::kTotals);
      out.exit = std::max(out.exit, stage);
      if (!loops) continue;
      node_ends[op.node] = std::max(node_ends[op.node], stage + 1);
      out.looping = std::max(out.looping, stage + 1);
    }
    // The exit moves the program counter, which all threads of the first stage read. An unchecked
    // call has no bounds checks, so the exit before one waits to see every failure.
    const int earliest = before_unchecked_call_ ? out.looping : std::min(out.looping, 1);
    out.exit = follow(std::max(out.exit, earliest), exit_);
    out.streams = CountStreams(out.stages);
    return out;
  }

  // Whether another op in `stage` loads an array that op `k` does.
  bool Shares(size_t k, int stage, const std::vector<int>& stages) const {
    for (size_t other = 0; other < needs_.size(); ++other) {
      Budget::Spend(1 + needs_[other].reads.size());
      if (stages[other] != stage) continue;
      for (const Access& read : needs_[other].reads) {
        if (std::ranges::binary_search(needs_[k].reads, read.array, {}, &Access::array))
          return true;
      }
    }
    return false;
  }

 private:
  Access AccessOf(const Op& op, const Expr& load) {
    const auto [key, added] = keys_.emplace(OwnKey(lowered_, op, load), keys_.size());
    if (added) key_bytes_.Add(key->first.capacity());
    return {load.id, key->second};
  }

  void Note(const Op& op, const Expr& expr, Needs& needs) {
    if (expr.kind == Expr::kValue) needs.values.push_back(expr.id);
    if (expr.kind == Expr::kLoad) needs.reads.push_back(AccessOf(op, expr));
  }

  int CountStreams(const std::vector<int>& stages) const {
    std::set<std::pair<int, int>> loads;  // array and stage
    std::set<std::pair<int, int>> stores;
    for (size_t k = 0; k < needs_.size(); ++k) {
      for (const Access& read : needs_[k].reads) {
        if (!stores.contains({read.array, stages[k]})) loads.emplace(read.array, stages[k]);
      }
      for (const Access& write : needs_[k].writes) stores.emplace(write.array, stages[k]);
    }
    return loads.size() + std::ranges::count_if(stores, [&](const auto& store) {
             const auto later = loads.upper_bound(store);
             return (later != loads.end() && later->first == store.first) || live_(store.first);
           });
  }

  const Lowered& lowered_;
  const LoweredBlock& basic_block_;
  const LiveAfter& live_;
  std::map<std::string, int> keys_ = {{"", 0}};
  Budget::Loan key_bytes_;
  std::vector<Needs> needs_;  // by op
  Needs exit_;
  bool before_unchecked_call_ = false;
};

}  // namespace

Schedule EarliestSchedule(const Lowered& lowered, int index, const LoweredBlock& basic_block,
                          const LiveAfter& live) {
  return Scheduler(lowered, index, basic_block, live).Run(std::vector<int>(basic_block.ops.size()));
}

Schedule LeanestSchedule(const Lowered& lowered, int index, const LiveAfter& live) {
  constexpr int kFurthestMove = 2;
  const LoweredBlock& basic_block = lowered.basic_blocks[index];
  const Scheduler scheduler(lowered, index, basic_block, live);
  std::vector<int> floors(basic_block.ops.size());
  Schedule best = scheduler.Run(floors);
  if (basic_block.depth == 0 || !lowered.variant.fuse) return best;
  for (size_t k = floors.size(); k-- > 0;) {
    if (basic_block.ops[k].kind != Op::kMap) continue;
    const int last = std::min(best.stages[k] + kFurthestMove, best.looping - 1);
    for (int stage = best.stages[k] + 1; stage <= last; ++stage) {
      if (!scheduler.Shares(k, stage, best.stages)) continue;
      const int before = std::exchange(floors[k], stage);
      Schedule moved = scheduler.Run(floors);
      if (moved.exit > best.exit || moved.looping > best.looping || moved.streams >= best.streams) {
        floors[k] = before;
      } else {
        best = std::move(moved);
      }
    }
  }
  return best;
}

}  // namespace reprise
