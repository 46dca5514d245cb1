#include "server/compiler/passes/stages/barriers.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "kernels/common/control.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/ir/plan/stage_access.h"
#include "server/compiler/passes/stages/regions.h"

namespace reprise {
namespace {

// Accesses with the same owner reach any one element from the same thread. From 0, an owner is the
// axis along which the blocks take ranges.
constexpr int kAnyThread = -1;
constexpr int kFirstThread = kMaxAxes;
constexpr int kByElement = kMaxAxes + 1;

struct Touch {
  int memory;  // a symbol; below 0, a scan's totals
  int owner;
  bool store;
  // A scalar's load, whose first use may be past the next barrier. A fused loop uses what it loads.
  bool lingers = false;
  auto operator<=>(const Touch&) const = default;
};
using Touches = std::set<Touch>;

int CountReductions(const Stage& stage) {
  int count = 0;
  for (const FusedLoop& fused : stage.fused_loops)
    count += std::ranges::count(fused.ops, Op::kReduce, &Op::kind);
  return count;
}

int OwnerOf(const Plan& plan, const FusedLoop& fused, const Expr& access) {
  if (!fused.bounded || !fused.folds.empty() || fused.ops[0].alone()) return kAnyThread;
  if (fused.domain.empty()) return kFirstThread;
  if (!RunsInRanges(fused)) return IsWhole(plan, fused.domain, access) ? kByElement : kAnyThread;
  const Shape& shape = plan.symbols[access.id].shape;
  for (size_t axis = 0; axis < access.args.size(); ++axis) {
    if (IsVariable(access.args[axis], 0) &&
        plan.program->SameDim(shape[axis], DimOf(fused.domain[0])))
      return axis;
  }
  return kAnyThread;
}

int MemoryOf(const Plan& plan, int array) {
  if (plan.symbols[array].rotates) return plan.symbols.size();  // all count as one
  if (plan.swaps.contains(array)) return std::min(array, plan.swaps.at(array).partner);
  return plan.storage.contains(array) ? plan.storage.at(array) : array;
}

Touches TouchesOf(const Plan& plan, int index) {
  const Stage& stage = plan.stages[index];
  Touches touches;
  std::map<const Op*, const FusedLoop*> fused_loops;
  for (const FusedLoop& fused : stage.fused_loops) {
    for (const Op& op : fused.ops) {
      fused_loops[&op] = &fused;
      if (op.kind == Op::kTotals) touches.insert({-1 - op.result, kAnyThread, true});
      if (op.kind == Op::kScan) touches.insert({-1 - op.totals, kAnyThread, false});
    }
  }
  VisitAccesses(plan, index, [&](const Expr& access, const Op* op, bool store) {
    const int owner =
        fused_loops.contains(op) ? OwnerOf(plan, *fused_loops.at(op), access) : kAnyThread;
    touches.insert({MemoryOf(plan, access.id), owner, store, !fused_loops.contains(op)});
  });
  return touches;
}

// Whether a thread's later access could meet another's earlier one. With `past_barrier`, only if a
// barrier that does not publish is between them.
bool Clash(const Touches& earlier, const Touches& later, bool past_barrier) {
  return std::ranges::any_of(later, [&](const Touch& b) {
    for (auto a = earlier.lower_bound({b.memory, kAnyThread, false});
         a != earlier.end() && a->memory == b.memory; ++a) {
      if ((a->store || (b.store && (!past_barrier || a->lingers))) &&
          (a->owner != b.owner || b.owner == kAnyThread))
        return true;
    }
    return false;
  });
}

class BarrierPlacer {
 public:
  BarrierPlacer(Plan& plan, const Unit& region) : plan_(plan), region_(region) {
    for (int index = region.first_stage; index <= region.last_stage; ++index)
      touches_[index] = TouchesOf(plan, index);
    for (int index = region.first_stage; index <= region.last_stage; ++index) AddEdges(index);
  }

  void Run() {
    for (int index = region_.first_stage; index <= region_.last_stage; ++index) Require(index);
    // A barrier comes as late as it can, but before a loop rather than in it.
    Spread(&Stage::barrier, [&](int from, int to, const Touches& open) {
      const bool enters = plan_.basic_blocks[plan_.stages[to].basic_block].depth >
                          plan_.basic_blocks[plan_.stages[from].basic_block].depth;
      return Clash(open, enters ? Ahead(to) : touches_[to], /*past_barrier=*/false);
    });
    // Between a store and another thread's access, the last barrier publishes.
    Spread(&Stage::publishes, [&](int from, int to, const Touches& open) {
      return plan_.stages[from].barrier && Clash(open, Ahead(to), /*past_barrier=*/true);
    });
  }

 private:
  void AddEdges(int index) {
    const int basic_block = plan_.stages[index].basic_block;
    if (index != plan_.basic_blocks[basic_block].last_stage)
      return next_[index].push_back(index + 1);
    for (int other : plan_.Successors(basic_block)) {
      const int stage = plan_.basic_blocks[other].first_stage;
      const int loop = plan_.LoopStartingAt(other);
      const int repeated = loop != kNone ? loop : plan_.LoopRestartingAt(other);
      if (stage <= index ? !plan_.loops[repeated].resident : stage > region_.last_stage) continue;
      next_[index].push_back(stage);
      if (loop == kNone || stage <= index) continue;
      // What a loop keeps in shared memory is loaded as it begins.
      const BasicBlock& body = plan_.basic_blocks[other];
      for (int inner = stage; !plan_.loops[loop].kept.empty() && inner <= body.last_stage;
           ++inner) {
        for (const Touch& touch : Touches(touches_[inner])) {
          if (IsKept(plan_.loops[loop], touch.memory))
            touches_[stage].insert({touch.memory, touch.owner, false});
        }
      }
    }
  }

  bool IsKept(const PlannedLoop& loop, int memory) const {
    const int offsets = plan_.repacked.contains(memory) ? plan_.repacked.at(memory) : kNone;
    return std::ranges::any_of(
        loop.kept, [&](int id) { return id == offsets || MemoryOf(plan_, id) == memory; });
  }

  void Require(int index) {
    Stage& stage = plan_.stages[index];
    stage.barrier = CountReductions(stage) > 0;
    // The end of a time slice is announced at a barrier, so each check that is repeated needs one.
    const BasicBlock& basic_block = plan_.basic_blocks[stage.basic_block];
    const std::optional<LoopCheck>& check = basic_block.exit.check;
    if (index == basic_block.last_stage && check &&
        (check->after_pass || plan_.loops[check->loop].restart != kNone))
      stage.barrier |= CountBarriers(plan_, basic_block.first_stage, index) == 0;
  }

  // What may be touched from that stage on, up to the next barrier.
  Touches Ahead(int first) {
    Touches ahead;
    std::set<int> seen = {first};
    for (std::vector<int> open = {first}; !open.empty();) {
      const int index = open.back();
      open.pop_back();
      ahead.insert(touches_[index].begin(), touches_[index].end());
      if (plan_.stages[index].barrier) continue;
      for (int next : next_[index]) {
        if (seen.insert(next).second) open.push_back(next);
      }
    }
    return ahead;
  }

  // Carries each stage's touches along all paths, up to a stage that has `wall` set. It sets that
  // where `needed(from, to, touches)` says so.
  template <typename Needed>
  void Spread(bool Stage::* wall, Needed needed) {
    std::map<int, Touches> open = touches_;
    for (bool changed = true; std::exchange(changed, false);) {
      for (int index = region_.first_stage; index <= region_.last_stage; ++index) {
        bool& walled = plan_.stages[index].*wall;
        for (int next : next_[index]) walled = walled || needed(index, next, open[index]);
        if (walled) continue;
        for (int next : next_[index]) {
          for (const Touch& touch : open[index]) changed |= open[next].insert(touch).second;
        }
      }
    }
  }

  Plan& plan_;
  const Unit& region_;
  std::map<int, Touches> touches_;        // by stage
  std::map<int, std::vector<int>> next_;  // the stages that may follow one in the same launch
};

}  // namespace

void PlaceBarriers(Plan& plan, const Unit& region) { BarrierPlacer(plan, region).Run(); }

int CountBarriers(const Plan& plan, int first, int last) {
  int count = 0;
  for (int index = first; index <= last; ++index) {
    const Stage& stage = plan.stages[index];
    if (stage.barrier)
      count += 1 + std::max(CountReductions(stage) - 1, 0) / kernels::kReductionsPerBarrier;
  }
  return count;
}

}  // namespace reprise
