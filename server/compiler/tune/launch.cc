#include "server/compiler/tune/launch.h"

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

// Less work than this, in steps, is not worth waking a CPU thread for.
constexpr double kCpuGrain = 32 * 1024;

}  // namespace

int ChooseLanes(const Plan& plan, const FusedLoop& fused, const Workload& work, const Sizes& sizes,
                const DeviceLimits& limits, int block) {
  if (fused.folds.empty()) return 1;
  if (const std::optional<Segments>& segments = fused.ops[0].segments) {
    const double length = segments->longest
                              ? EvaluateOnHost(segments->longest, sizes.values).value_or(0)
                              : work.trips;
    return LanesForSegments(length, SizeOf(plan.symbols[segments->input].type), block);
  }
  const double enough = limits.processors * limits.threads_per_processor / 2.0;
  // Lanes coalesce a contiguous fold's loads, and fill a device that the elements alone would not.
  // Each should still have a few terms, to pay for combining them.
  int lanes = 1;
  while (lanes < kWarp && work.trips >= 8 * lanes &&
         (work.contiguous || work.elements * lanes < enough))
    lanes *= 2;
  return lanes == kWarp && work.trips >= 4 * block && work.elements * kWarp < enough ? block
                                                                                     : lanes;
}

int LanesForSegments(double length, int bytes, int block) {
  // CUB's thresholds: a thread up to 64 bytes, and a warp up to 2 KiB.
  const double per_lane = 64.0 / std::max(bytes, 4);
  int lanes = 1;
  while (lanes <= kWarp && length > per_lane * lanes) lanes *= 2;
  return lanes > kWarp ? block : lanes;
}

int64_t LongRowThreshold(int64_t rows, int64_t nonzeros) {
  return std::max<int64_t>(128, 16 * (nonzeros / std::max<int64_t>(rows, 1)));
}

Launch PlanLaunch(const Plan& plan, const Stage& stage, const Sizes& sizes,
                  const DeviceLimits& limits, const std::function<int(int)>& resident) {
  Launch launch;
  if (stage.fused_loops.empty() && stage.scalars.finishes.empty()) return launch;
  const bool gpu = limits.gpu();
  const int large = std::min(kMaxBlockThreads, limits.threads_per_block);
  double wanted = 1;  // threads
  for (const FusedLoop& fused : stage.fused_loops) {
    const Workload work = WorkloadOf(plan, fused, sizes);
    const int lanes =
        launch.lanes.emplace_back(gpu ? ChooseLanes(plan, fused, work, sizes, limits, large) : 1);
    wanted = std::max(
        wanted, gpu ? work.elements * lanes / work.share
                    : std::min(work.elements,
                               std::floor(work.elements * std::max(1.0, work.steps) / kCpuGrain)));
  }
  // Small blocks spread little work over more processors. Large ones leave fewer partial results,
  // which every block of the next kernel reads.
  const bool spread = (wanted <= 1.0 * large * limits.processors || HasProducts(stage)) &&
                      std::ranges::all_of(launch.lanes, [](int lanes) { return lanes <= kWarp; });
  launch.threads = spread ? std::min(large, kMaxBlockThreads / 2) : large;
  const double needed = std::ceil(wanted / launch.threads);
  launch.blocks = needed <= limits.processors
                      ? needed
                      : std::min<double>(needed, limits.processors * resident(launch.threads));
  return launch;
}

}  // namespace reprise
