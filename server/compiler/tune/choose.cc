#include "server/compiler/tune/choose.h"

#include <algorithm>
#include <utility>

#include "server/compiler/passes/pipeline.h"
#include "server/compiler/passes/stages/barriers.h"
#include "server/compiler/passes/stages/regions.h"
#include "server/compiler/tune/cost.h"

namespace reprise {
namespace {

// Whether any region is sure to have room for its arguments, and to compile in a few seconds.
bool IsSmall(const Plan& plan) {
  const auto is_argument = [](const Symbol& symbol) {
    return symbol.role != Symbol::kTemporary || !symbol.shape.empty();
  };
  size_t fused_loops = 0;
  for (const Stage& stage : plan.stages) fused_loops += stage.fused_loops.size();
  return std::ranges::count_if(plan.symbols, is_argument) <= 80 &&
         plan.program->dims.size() <= 32 && fused_loops <= 48 && plan.stages.size() <= 96 &&
         plan.homes.size() <= 48;
}

// A CPU runs a region in one thread, which pays only if no stage would have had more.
bool NeedsOneThread(const Plan& plan, const Sizes& sizes, const DeviceLimits& limits) {
  return std::ranges::all_of(plan.stages, [&](const Stage& stage) {
    return PlanLaunch(plan, stage, sizes, limits, [](int) { return 1; }).blocks == 1;
  });
}

absl::Status RequireApplicable(const Plan& plan, LoopMode mode, const DeviceLimits& limits) {
  if (mode == LoopMode::kWhile && !limits.gpu())
    return Invalid("the `while` loop mode needs the CUDA back end; use auto, resident or host");
  for (const PlannedLoop& loop : plan.loops) {
    if (mode != LoopMode::kResident || !HoldsLibraryCall(plan, loop)) continue;
    return Invalid("loop ", Quoted(loop.source->name),
                   " cannot be `resident`, since it holds a sort or a kernel node; use auto");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Choice> ChoosePlan(const std::shared_ptr<const Plan>& general, Variant variant,
                                  LoopMode mode, const Sizes& all_sizes,
                                  const DeviceLimits& limits) {
  RETURN_IF_ERROR(RequireApplicable(*general, mode, limits));
  variant.fuse = general->variant.fuse;
  variant.repack = general->variant.repack;
  const auto make = [&](bool resident, bool recompute) {
    variant.resident = resident;
    variant.recompute = recompute;
    return variant == general->variant
               ? general
               : std::make_shared<const Plan>(MakePlan(general->program, variant));
  };
  Choice choice{.plan = make(mode == LoopMode::kResident, false),
                .device_loops = limits.gpu() && mode != LoopMode::kHost};
  const Sizes sizes = ExtentsOnly(*general->program, all_sizes);

  // Without fusion, a profiler is meant to see a kernel for each operation.
  const bool free = mode == LoopMode::kAuto && variant.fuse && IsSmall(*choice.plan);
  if (!sizes.known() || (!free && mode != LoopMode::kResident)) return choice;
  if (!limits.gpu()) {
    if (free && NeedsOneThread(*choice.plan, sizes, limits)) choice.plan = make(true, false);
    return choice;
  }

  const auto weigh = [&](std::shared_ptr<const Plan> plan, std::string way) {
    const double time =
        (plan->variant.resident ? TimeOfRegions : TimeOfLaunches)(*plan, sizes, limits);
    if (std::ranges::all_of(choice.estimates,
                            [&](const Estimate& e) { return time < e.microseconds; }))
      choice.plan = std::move(plan);
    choice.estimates.push_back({std::move(way), time});
  };
  if (free) weigh(choice.plan, "while");
  const std::shared_ptr<const Plan> resident = free ? make(true, false) : choice.plan;
  weigh(resident, "resident");
  const bool grid = std::ranges::any_of(resident->units, [&](const Unit& region) {
    return PlanRegionLaunch(*resident, region, sizes, limits).cooperative;
  });
  if (!grid || resident->loops.empty()) return choice;
  const auto barriers = [](const Plan& plan) {
    int count = 0;
    for (int stage = 0; stage < std::ssize(plan.stages); ++stage) {
      if (plan.basic_blocks[plan.stages[stage].basic_block].depth > 0)
        count += CountBarriers(plan, stage, stage);
    }
    return count;
  };
  if (const auto shorter = make(true, true); barriers(*shorter) != barriers(*resident))
    weigh(shorter, "resident, recomputing");
  return choice;
}

}  // namespace reprise
