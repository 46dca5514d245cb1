#include "server/compiler/passes/stages/regions.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "server/compiler/ir/element/access.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/passes/stages/barriers.h"

namespace reprise {
namespace {

// Bounds a region's arguments and its compile time, as far as its loops allow.
constexpr size_t kMostOps = 128;
constexpr size_t kMostKept = 64;  // in all loops together

// What only the block that owns an element, or a row, ever touches in this basic block.
std::vector<int> FindKept(const Plan& plan, const BasicBlock& basic_block) {
  std::vector<int> met;
  std::set<int> shared;
  const auto note = [&](int id, bool own) {
    if (std::ranges::count(met, id) == 0) met.push_back(id);
    if (!own) shared.insert(id);
  };
  const auto look = [&](const ExprPtr& e, const FusedLoop* fused) {
    const bool in_ranges = fused != nullptr && RunsInRanges(*fused);
    if (IsGroupedSum(plan, *e))
      note(e->id, in_ranges && std::ranges::count(fused->grouped_sums, e) > 0);
    if (e->kind != Expr::kLoad || plan.symbols[e->id].role == Symbol::kPart ||
        plan.repacked.contains(e->id))
      return;
    note(e->id, in_ranges && IsWhole(plan, fused->domain, *e) && !plan.swaps.contains(e->id) &&
                    !plan.symbols[e->id].rotates);
  };
  const auto by_all = [&](const ExprPtr& e) { look(e, nullptr); };
  VisitOperands(basic_block.exit, by_all);
  for (int index = basic_block.first_stage; index <= basic_block.last_stage; ++index) {
    for (const Op& op : plan.stages[index].scalars.steps) VisitOperands(op, by_all);
    for (const FusedLoop& fused : plan.stages[index].fused_loops) {
      for (const Op& op : fused.ops) {
        VisitOperands(op, [&](const ExprPtr& e) { look(e, &fused); });
        if (op.target) look(op.target, &fused);
        if (op.kind == Op::kRepack) note(op.rows, false);
      }
    }
  }
  // Memory that temporaries take turns in would be written back in no particular order.
  std::map<int, int> users;
  for (int id : met) ++users[plan.storage.contains(id) ? plan.storage.at(id) : id];
  std::erase_if(met, [&](int id) {
    return shared.contains(id) || (plan.storage.contains(id) && users[plan.storage.at(id)] > 1);
  });
  return met;
}

}  // namespace

bool HoldsLibraryCall(const Plan& plan, const PlannedLoop& loop) {
  return std::ranges::any_of(
      std::span(plan.basic_blocks).subspan(loop.begin(), loop.end() - loop.begin()),
      [](const BasicBlock& basic_block) { return !basic_block.group.empty(); });
}

bool RunsInRanges(const FusedLoop& fused) {
  return fused.bounded && fused.domain.size() == 1 && DimOf(fused.domain[0]) != kNone &&
         fused.folds.empty() && !fused.ops[0].alone();
}

void FormRegions(Plan& plan) {
  plan.units.clear();
  size_t room = kMostKept;
  std::set<int> starts = {0};
  std::vector<bool> inside(plan.basic_blocks.size());  // a resident loop
  for (PlannedLoop& loop : plan.loops) {
    loop.resident = !HoldsLibraryCall(plan, loop);
    if (!loop.resident) {
      starts.insert({loop.begin(), loop.first, loop.last + 1, loop.end()});
      continue;
    }
    loop.unroll = 1;
    std::fill(inside.begin() + loop.begin(), inside.begin() + loop.end(), true);
    if (loop.first == loop.last) loop.kept = FindKept(plan, plan.basic_blocks[loop.first]);
    loop.kept.resize(std::min(loop.kept.size(), room));
    room -= loop.kept.size();
  }
  size_t ops = 0;
  for (int index = 0; index < std::ssize(plan.basic_blocks); ++index) {
    const BasicBlock& basic_block = plan.basic_blocks[index];
    size_t own = 1;
    for (int stage = basic_block.first_stage; stage <= basic_block.last_stage; ++stage) {
      own += plan.stages[stage].scalars.steps.size();
      for (const FusedLoop& fused : plan.stages[stage].fused_loops) own += fused.ops.size();
    }
    if (starts.contains(index) || !basic_block.group.empty() ||
        (!inside[index] && ops + own > kMostOps)) {
      plan.units.push_back({basic_block.first_stage, basic_block.last_stage});
      ops = 0;
    }
    plan.units.back().last_stage = basic_block.last_stage;
    ops += own;
  }
  for (const Unit& unit : plan.units) PlaceBarriers(plan, unit);
}

}  // namespace reprise
