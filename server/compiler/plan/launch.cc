#include "server/compiler/plan/launch.h"

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

constexpr int kWarp = 32;
// Less work than this, in elements, is not worth waking a CPU thread for.
constexpr double kCpuGrain = 16 * 1024;

// About how often `range` runs `term`. Bounds that only the device knows are taken to be the length
// of an array that the variable indexes, or else `unknown`.
double Trips(const Range& range, const std::vector<ExprPtr>& terms, const Sizes& sizes,
             double unknown) {
  if (DimOf(range) != kNone) return *sizes.dims[DimOf(range)];
  const std::optional<int64_t> begin = EvaluateOnHost(range.begin, sizes.values);
  const std::optional<int64_t> end = EvaluateOnHost(range.end, sizes.values);
  if (begin && end) return std::max(0.0, static_cast<double>(*end) - static_cast<double>(*begin));
  double trips = INFINITY;
  for (const ExprPtr& term : terms) {
    Visit(term, [&](const ExprPtr& e) {
      if (e->kind == Expr::kIndex && e->args[0]->kind == Expr::kVariable &&
          e->args[0]->id == range.variable) {
        trips = std::min<double>(trips, *sizes.dims[e->id]);
      }
    });
  }
  return std::isinf(trips) ? unknown : trips;
}

struct Work {
  double elements = 1;
  double trips = 0;         // of the longest fold in an element
  bool contiguous = false;  // that fold's neighbouring terms are neighbours in memory
};

Work WorkOf(const Plan& plan, const Sweep& sweep, const Sizes& sizes) {
  Work work;
  std::vector<ExprPtr> values(sweep.ops.size());
  std::ranges::transform(sweep.ops, values.begin(), &Op::value);
  for (const Range& range : sweep.domain) work.elements *= Trips(range, values, sizes, 1 << 20);
  const Op& first = sweep.ops[0];
  if (first.segments) {
    work.trips =
        sizes.Elements(plan.symbols[first.segments->input].shape) / std::max(1.0, work.elements);
    return work;
  }
  if (first.kind == Op::kBlock) {
    Visit(first.value, [&](const ExprPtr& e) {
      for (const Range& range : e->ranges) work.trips += Trips(range, e->args, sizes, 16);
    });
  }
  for (const ExprPtr& fold : sweep.folds) {
    const Range& range = fold->ranges[0];
    double trips = 0;
    if (fold->id != kNone) {
      const Symbol& offsets = plan.symbols[fold->id];
      const double nonzeros = *sizes.values[plan.symbols[offsets.matrix].nonzeros];
      trips = nonzeros / std::max<double>(1, sizes.Elements(offsets.shape) - 1);
    } else {
      // Bounds that differ per element usually split an array among the elements.
      const bool split = !range.begin->free.empty();
      trips = Trips(range, fold->args, sizes, 8 * (split ? work.elements : 1)) /
              (split ? std::max(1.0, work.elements) : 1);
    }
    if (trips <= work.trips) continue;
    work.trips = trips;
    work.contiguous = false;
    Visit(fold, [&](const ExprPtr& e) {
      work.contiguous |= e->kind == Expr::kLoad && Uses(e->args.back(), range.variable);
    });
  }
  return work;
}

int ChooseLanes(const Plan& plan, const Sweep& sweep, const Work& work, const Sizes& sizes,
                const DeviceLimits& limits, int block) {
  if (sweep.folds.empty()) return 1;
  if (const std::optional<Segments>& segments = sweep.ops[0].segments) {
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

}  // namespace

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
  if (stage.sweeps.empty() && stage.scalars.finishes.empty()) return launch;
  const bool gpu = limits.threads_per_block > 1;
  const int large = std::min(kMaxBlockThreads, limits.threads_per_block);
  double wanted = 1;  // threads
  for (const Sweep& sweep : stage.sweeps) {
    const Work work = WorkOf(plan, sweep, sizes);
    const int lanes =
        launch.lanes.emplace_back(gpu ? ChooseLanes(plan, sweep, work, sizes, limits, large) : 1);
    wanted = std::max(
        wanted,
        gpu ? work.elements * lanes
            : std::min(work.elements, std::floor(work.elements * (1 + work.trips) / kCpuGrain)));
  }
  // Small blocks spread little work over more processors. Large ones leave fewer partial results,
  // which every block of the next kernel reads.
  const bool spread = wanted <= 1.0 * large * limits.processors &&
                      std::ranges::all_of(launch.lanes, [](int lanes) { return lanes <= kWarp; });
  launch.threads = spread ? std::min(large, kMaxBlockThreads / 2) : large;
  const double needed = std::ceil(wanted / launch.threads);
  launch.blocks = needed <= limits.processors
                      ? needed
                      : std::min<double>(needed, limits.processors * resident(launch.threads));
  return launch;
}

}  // namespace reprise
