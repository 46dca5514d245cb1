#include "server/compiler/tune/cost.h"

#include <algorithm>
#include <cmath>

#include "server/compiler/passes/stages/barriers.h"
#include "server/compiler/tune/traffic.h"

namespace reprise {
namespace {

// Fitted to the hand-written solvers of bench/ladder on an H100.
constexpr double kWhilePass = 3.5;
constexpr double kKernel = 2.35;
constexpr double kGridBarrier = 2.1;
constexpr double kBlockBarrier = 0.1;
constexpr double kNearLatency = 0.15;  // of a round of loads that the processor's own cache has
constexpr double kFarLatency = 0.33;
constexpr double kStepsPerRound = 32;
// By processor and microsecond.
constexpr double kSteps = 24000;
constexpr double kCachedBytes = 49000;
constexpr double kUncachedBytes = 22000;
// A region has a quarter of the threads, and so fewer loads in flight.
constexpr double kRegionEfficiency = 0.85;
// The caches, by thread that a processor, and the device, can hold.
constexpr double kNearCache = 100;
constexpr double kFarCache = 180;

constexpr double kPasses = 30;

double RoundUp(double value, double unit) { return std::ceil(value / unit) * unit; }

class Model {
 public:
  Model(const Plan& plan, const Sizes& sizes, const DeviceLimits& limits)
      : plan_(plan), sizes_(sizes), limits_(limits) {
    for (const BasicBlock& basic_block : plan.basic_blocks)
      deepest_ = std::max(deepest_, basic_block.depth);
  }

  double Weight(int basic_block) const {
    return std::pow(kPasses, plan_.basic_blocks[basic_block].depth - deepest_);
  }

  // On that many processors, of which each runs that many threads.
  double Running(int stage, int processors, int threads, double efficiency) const {
    const BasicBlock& basic_block = plan_.basic_blocks[plan_.stages[stage].basic_block];
    const double pass = Bytes(basic_block.first_stage, basic_block.last_stage);
    const bool near = processors == 1 && pass <= kNearCache * limits_.threads_per_processor;
    const bool cached = pass <= kFarCache * limits_.threads_per_processor * limits_.processors;
    const double rate = processors * (cached ? kCachedBytes : kUncachedBytes * efficiency);
    double rounds = 0;
    double steps = 0;
    for (const FusedLoop& fused : plan_.stages[stage].fused_loops) {
      const Workload work = WorkloadOf(plan_, fused, sizes_);
      const int lanes = Lanes(fused, work, processors, threads);
      rounds += std::ceil(work.elements * lanes / processors / threads) *
                (1 + work.steps / lanes / kStepsPerRound);
      steps += work.elements * work.steps;
    }
    return steps / processors / kSteps +
           (near ? rounds * kNearLatency
                 : std::max(rounds * kFarLatency, Bytes(stage, stage) / rate));
  }

  int Lanes(const FusedLoop& fused, const Workload& work, int processors, int threads) const {
    return ChooseLanes(plan_, fused, work, sizes_, {processors, threads, block()}, block());
  }

  double Region(const Unit& region, const Launch& launch) const {
    double time = 0;
    for (int stage = region.first_stage; stage <= region.last_stage; ++stage) {
      time += Weight(plan_.stages[stage].basic_block) *
              (Running(stage, launch.blocks, launch.threads, kRegionEfficiency) +
               CountBarriers(plan_, stage, stage) *
                   (launch.cooperative ? kGridBarrier : kBlockBarrier));
    }
    return time;
  }

  Launch BestLaunch(const Unit& region) const {
    double wanted = 1;  // threads
    for (int stage = region.first_stage; stage <= region.last_stage; ++stage) {
      for (const FusedLoop& fused : plan_.stages[stage].fused_loops) {
        const Workload work = WorkloadOf(plan_, fused, sizes_);
        wanted = std::max(wanted, work.elements * Lanes(fused, work, limits_.processors, block()));
      }
    }
    Launch alone;
    alone.threads = std::min<double>(RoundUp(wanted, kWarp), block());
    const int basic_block = plan_.stages[region.first_stage].basic_block;
    const auto is_around = [&](const PlannedLoop& loop) {
      return !loop.resident && loop.begin() <= basic_block && basic_block < loop.end();
    };
    if (limits_.mps && std::ranges::any_of(plan_.loops, is_around)) return alone;
    Launch grid;
    grid.cooperative = true;
    grid.threads =
        wanted <= 0.5 * block() * limits_.processors ? std::max(block() / 2, kWarp) : block();
    grid.blocks = std::min<double>(
        {std::ceil(wanted / grid.threads), 1.0 * limits_.processors, 1.0 * grid.threads});
    return grid.blocks > 1 && Region(region, grid) < Region(region, alone) ? grid : alone;
  }

 private:
  int block() const { return std::min(kMaxBlockThreads, limits_.threads_per_block); }
  double Bytes(int first, int last) const {
    return CountTraffic(plan_, first, last, sizes_).bytes.value_or(INT64_MAX);
  }

  const Plan& plan_;
  const Sizes& sizes_;
  const DeviceLimits& limits_;
  int deepest_ = 0;
};

}  // namespace

Sizes ExtentsOnly(const Program& program, Sizes sizes) {
  for (const auto& [name, id] : program.inputs) {
    if (!program.symbols[id].extent) sizes.values[id].reset();
  }
  for (int id : program.derived) sizes.values[id].reset();
  return sizes;
}

double TimeOfLaunches(const Plan& plan, const Sizes& sizes, const DeviceLimits& limits) {
  const Model model(plan, sizes, limits);
  double time = 0;
  for (int stage = 0; stage < std::ssize(plan.stages); ++stage) {
    time += model.Weight(plan.stages[stage].basic_block) *
            (kKernel + model.Running(stage, limits.processors, limits.threads_per_processor, 1));
  }
  for (const PlannedLoop& loop : plan.loops)
    time += model.Weight(loop.last) * kWhilePass / loop.unroll;
  return time;
}

double TimeOfRegions(const Plan& plan, const Sizes& sizes, const DeviceLimits& limits) {
  const Model model(plan, sizes, limits);
  double time = 0;
  for (const Unit& region : plan.units) {
    time += model.Weight(plan.stages[region.first_stage].basic_block) * kKernel +
            model.Region(region, model.BestLaunch(region));
  }
  for (const PlannedLoop& loop : plan.loops) {
    if (!loop.resident) time += model.Weight(loop.last) * kWhilePass;
  }
  return time;
}

Launch PlanRegionLaunch(const Plan& plan, const Unit& region, const Sizes& sizes,
                        const DeviceLimits& limits) {
  const Sizes extents = ExtentsOnly(*plan.program, sizes);
  Launch launch = limits.gpu() ? Model(plan, extents, limits).BestLaunch(region) : Launch();
  const Model model(plan, sizes, limits);
  for (int stage = region.first_stage; stage <= region.last_stage; ++stage) {
    for (const FusedLoop& fused : plan.stages[stage].fused_loops) {
      launch.lanes.push_back(limits.gpu() ? model.Lanes(fused, WorkloadOf(plan, fused, sizes),
                                                        launch.blocks, launch.threads)
                                          : 1);
    }
  }
  return launch;
}

}  // namespace reprise
