#include "server/compiler/passes/stages/fuse.h"

#include <map>
#include <string>
#include <utility>

#include "server/compiler/ir/element/access.h"
#include "server/compiler/passes/element/liveness.h"
#include "server/compiler/passes/element/schedule.h"
#include "server/compiler/passes/stages/fused_loops.h"
#include "server/compiler/passes/stages/scalars.h"
#include "server/compiler/passes/stages/storage.h"

namespace reprise {
namespace {

// Appends the stages of basic block `index`.
void AddStages(Plan& plan, int index, std::vector<Op> ops, const Schedule& schedule) {
  BasicBlock& basic_block = plan.basic_blocks[index];
  basic_block.first_stage = plan.stages.size();
  basic_block.last_stage = basic_block.first_stage + schedule.exit;
  for (int stage = basic_block.first_stage; stage <= basic_block.last_stage; ++stage) {
    plan.stages.push_back({.basic_block = index, .scalars = {}, .spills = {}, .fused_loops = {}});
    plan.units.push_back({stage, stage});
  }
  PlaceScalars(plan, basic_block, ops, schedule.stages);

  std::map<std::pair<int, std::string>, size_t> positions;
  for (size_t k = 0; k < ops.size(); ++k) {
    Op& op = ops[k];
    if (op.kind == Op::kStep) continue;
    const int stage = basic_block.first_stage + schedule.stages[k];
    std::vector<FusedLoop>& fused_loops = plan.stages[stage].fused_loops;
    const auto [position, added] =
        positions.emplace(std::pair(stage, DomainKey(plan, op)), fused_loops.size());
    if (added) fused_loops.push_back({op.domain, op.guard, {}, {}});
    plan.values[op.result].stage = stage;
    fused_loops[position->second].ops.push_back(std::move(op));
  }
}

}  // namespace

Plan Fuse(Lowered lowered) {
  const Liveness liveness(lowered);
  const int count = lowered.basic_blocks.size();
  std::vector<Schedule> schedules(count);
  for (int index = 0; index < count; ++index) {
    schedules[index] =
        LeanestSchedule(lowered, index, [&](int array) { return liveness.After(index, array); });
  }

  Plan plan;
  static_cast<Tables&>(plan) = std::move(static_cast<Tables&>(lowered));
  for (const Value& value : lowered.values) plan.values.push_back({value});
  for (const LoopBlocks& loop : lowered.loops) plan.loops.push_back({loop});
  plan.basic_blocks.reserve(count);
  for (BlockFrame& frame : lowered.basic_blocks) {
    const bool guarded = !frame.group.empty();
    plan.basic_blocks.push_back({std::move(frame), guarded});
  }
  LayOutState(plan);
  for (int index = 0; index < count; ++index) {
    AddStages(plan, index, std::move(lowered.basic_blocks[index].ops), schedules[index]);
    FinishFusedLoops(plan, index, liveness);
  }
  AssignStorage(plan, liveness);
  return plan;
}

}  // namespace reprise
