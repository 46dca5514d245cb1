#include <algorithm>

#include "kernels/common/control.h"
#include "server/compiler/ir/plan/plan.h"
#include "server/compiler/ir/element/row_sums.h"
#include "server/compiler/lower/lower.h"
#include "server/compiler/passes/element/liveness.h"
#include "server/compiler/passes/element/recompute.h"
#include "server/compiler/passes/element/swap.h"
#include "server/compiler/passes/stages/fuse.h"
#include "server/compiler/passes/stages/groups.h"
#include "server/compiler/passes/stages/regions.h"
#include "server/compiler/passes/stages/storage.h"

namespace reprise {
namespace {

// About a time slice of samples from a short loop on a GPU, and little beside even a small problem.
constexpr int kLogWords = 2048;

// A pass of a while node costs about four kernel launches, so short bodies are repeated in it. The
// copies after the last pass still launch, which an inner loop pays for on every entry.
int ChooseUnroll(const Plan& plan, size_t index) {
  const PlannedLoop& loop = plan.loops[index];
  if (index + 1 < plan.loops.size() && plan.loops[index + 1].depth > loop.depth) return 1;
  if (HoldsLibraryCall(plan, loop)) return 1;
  const int kernels =
      plan.basic_blocks[loop.last].last_stage - plan.basic_blocks[loop.first].first_stage + 1;
  return std::clamp(32 / kernels, 1, loop.depth == 0 ? 8 : 4);
}

void LayOutState(Plan& plan) {
  plan.state_words = kernels::kWordsIn<kernels::Control>;
  for (PlannedLoop& loop : plan.loops) {
    loop.record = plan.state_words;
    plan.state_words += kernels::kWordsIn<kernels::LoopRecord> + loop.SampleWords();
    if (!loop.source->monitors.empty()) plan.log_words = kLogWords;
  }
  plan.header_words = plan.state_words;
  AssignHomes(plan);
  plan.log_start = plan.state_words;
  plan.state_words += plan.log_words;
}

}  // namespace

int Plan::LoopStartingAt(int basic_block) const {
  const auto found = std::ranges::lower_bound(loops, basic_block, {}, &PlannedLoop::first);
  return found != loops.end() && found->first == basic_block ? found - loops.begin() : kNone;
}

int Plan::LoopEndingAt(int basic_block) const {
  const std::optional<LoopCheck>& check = basic_blocks[basic_block].exit.check;
  return check && check->after_pass ? check->loop : kNone;
}

int Plan::LoopRestartingAt(int basic_block) const {
  const auto found = std::ranges::upper_bound(loops, basic_block, {}, &PlannedLoop::first);
  return found != loops.end() && found->restart == basic_block ? found - loops.begin() : kNone;
}

std::vector<int> Plan::Successors(int basic_block) const {
  const Exit& exit = basic_blocks[basic_block].exit;
  std::vector<int> next = {exit.next, exit.otherwise};
  if (exit.check) {
    const PlannedLoop& loop = loops[exit.check->loop];
    next = {loop.first, loop.After(*exit.check)};
  }
  std::erase_if(next, [&](int other) { return other < 0 || other >= std::ssize(basic_blocks); });
  return next;
}

Layout Plan::LayoutOf(int offsets) const {
  const auto found = variant.layouts.find(offsets);
  return found == variant.layouts.end() ? Layout::kRows : found->second;
}

int Plan::UnitOf(int stage) const {
  return std::ranges::lower_bound(units, stage, {}, &Unit::last_stage) - units.begin();
}

int Plan::RunsThrough(int basic_block) const {
  return stages[units[UnitOf(basic_blocks[basic_block].last_stage)].last_stage].basic_block;
}

Plan MakePlan(std::shared_ptr<const Program> program, Variant variant) {
  Plan plan;
  plan.symbols = program->symbols;
  plan.program = std::move(program);
  plan.variant = std::move(variant);
  Lower(plan);
  DropUnreadCommits(plan);
  DropDeadOps(plan);
  if (plan.variant.fuse && plan.variant.recompute) {
    Recompute(plan);
    DropDeadOps(plan);
  }
  if (plan.variant.fuse) SwapInsteadOfCopying(plan);
  LayOutState(plan);

  const Liveness liveness(plan);
  for (size_t basic_block = 0; basic_block < plan.basic_blocks.size(); ++basic_block)
    Fuse(plan, basic_block, liveness);
  AssignStorage(plan, liveness);
  for (size_t loop = 0; loop < plan.loops.size(); ++loop)
    plan.loops[loop].unroll = ChooseUnroll(plan, loop);
  PlaceGuards(plan);
  FormUnits(plan);
  if (plan.variant.repack) plan.worth_repacking = WorthRepacking(plan);
  return plan;
}

}  // namespace reprise
