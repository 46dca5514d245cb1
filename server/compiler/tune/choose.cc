#include "server/compiler/tune/choose.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "server/compiler/passes/pipeline.h"
#include "server/compiler/passes/stages/barriers.h"
#include "server/compiler/passes/stages/regions.h"
#include "server/compiler/tune/cost.h"

namespace reprise {
namespace {

// About the most arguments that a region could take.
size_t CountArguments(const Plan& plan) {
  size_t count = 0;
  std::set<int> dims;
  for (int id = 0; id < std::ssize(plan.symbols); ++id) {
    const Symbol& symbol = plan.symbols[id];
    if (symbol.role == Symbol::kTemporary && !plan.storage.contains(id)) continue;
    ++count;
    for (int dim : symbol.shape) dims.insert(plan.program->dims[dim].representative);
  }
  for (const Stage& stage : plan.stages) {
    for (const FusedLoop& fused : stage.fused_loops) {
      count += !fused.folds.empty() + 2 * std::ranges::count(fused.ops, Op::kReduce, &Op::kind);
      for (const Range& range : fused.domain) {
        if (range.end->kind == Expr::kDim)
          dims.insert(plan.program->dims[range.end->id].representative);
      }
    }
  }
  return count + 2 * dims.size() + 4 * plan.parts.size();
}

// Empty if any region has room for its arguments, and compiles in a few seconds.
std::string LimitPassedBy(const Plan& plan) {
  size_t fused_loops = 0;
  for (const Stage& stage : plan.stages) fused_loops += stage.fused_loops.size();
  const std::tuple<const char*, size_t, size_t> limits[] = {
      {"arrays, sizes, parameters and partial results", CountArguments(plan), 384},
      {"loops over elements", fused_loops, 192},
      {"stages", plan.stages.size(), 256},
      {"scalars that live across stages", plan.homes.size(), 96}};
  for (const auto& [what, count, most] : limits) {
    if (count > most) return absl::StrCat(count, " ", what, ", and the limit is ", most);
  }
  return "";
}

// A CPU runs a region in one thread, which pays only if no stage would have had more.
bool NeedsOneThread(const Plan& plan, const Sizes& sizes, const DeviceLimits& limits) {
  return std::ranges::all_of(plan.stages, [&](const Stage& stage) {
    return PlanLaunch(plan, stage, sizes, limits, [](int) { return 1; }).blocks == 1;
  });
}

// Empty unless some loop is large enough to gain from it.
Scale ScaleOf(const Plan& general, const Sizes& sizes, const DeviceLimits& limits) {
  const double least_steps = limits.gpu() ? 4096 : 256;
  const auto is_large = [&](const FusedLoop& fused) {
    const Workload work = WorkloadOf(general, fused, sizes);
    return Pays(general, work.elements * work.steps, least_steps);
  };
  const auto has_large = [&](const Stage& stage) {
    return std::ranges::any_of(stage.fused_loops, is_large);
  };
  if (!general.variant.fuse || general.variant.tuning == Tuning::kNone || !sizes.known() ||
      std::ranges::none_of(general.stages, has_large))
    return {};
  Scale scale = {.gpu = limits.gpu(),
                 .blas = limits.blas,
                 .threads = limits.processors * limits.threads_per_processor};
  for (const std::optional<int64_t>& length : sizes.dims)
    scale.lengths.push_back(RoughLength(*length));
  return scale;
}

absl::Status RequireApplicable(const Plan& plan, LoopMode mode, const DeviceLimits& limits) {
  if (mode == LoopMode::kWhile && !limits.gpu())
    return Invalid("the `while` loop mode needs the CUDA back end; use auto, resident or host");
  for (const PlannedLoop& loop : plan.loops) {
    if (mode != LoopMode::kResident || !HoldsLibraryCall(plan, loop)) continue;
    return Invalid("loop ", Quoted(loop.source->name),
                   " cannot be `resident`, since it holds a sort, a kernel node or a library's "
                   "routine; use auto");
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
  variant.tuning = general->variant.tuning;
  const Sizes sizes = ExtentsOnly(*general->program, all_sizes);
  variant.scale = ScaleOf(*general, sizes, limits);
  const auto make = [&](bool resident, bool recompute) {
    variant.resident = resident;
    variant.recompute = recompute;
    return variant == general->variant
               ? general
               : std::make_shared<const Plan>(MakePlan(general->program, variant));
  };
  Choice choice{.plan = make(mode == LoopMode::kResident, false),
                .device_loops = limits.gpu() && mode != LoopMode::kHost};

  // Without fusion, a profiler is meant to see a kernel for each operation.
  if (mode == LoopMode::kAuto && variant.fuse) choice.too_large = LimitPassedBy(*choice.plan);
  const bool free = mode == LoopMode::kAuto && variant.fuse && choice.too_large.empty();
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
