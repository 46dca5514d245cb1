// Chooses how to run a program, once its sizes and its matrices' layouts are known.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/base/status.h"
#include "server/compiler/tune/launch.h"

namespace reprise {

enum class LoopMode { kAuto, kWhile, kResident, kHost };

struct Estimate {
  std::string way;
  double microseconds;  // see cost.h
};

struct Choice {
  std::shared_ptr<const Plan> plan;
  // Whether loops that are not resident are while nodes, as opposed to walked by the host.
  bool device_loops = false;
  std::string too_large =
      {};  // if `auto` could not consider `resident`: the limit that the plan is past
  std::vector<Estimate> estimates = {};  // of the ways that were weighed, on a GPU

  LoopMode ModeOf(const PlannedLoop& loop) const {
    return loop.resident ? LoopMode::kResident : device_loops ? LoopMode::kWhile : LoopMode::kHost;
  }
};

// `general` is the plan for any arguments, and `variant` has the layouts and index widths. Only the
// extents of `sizes` matter; while one is unknown, `auto` keeps a kernel for each stage. It fails
// if the mode cannot apply.
absl::StatusOr<Choice> ChoosePlan(const std::shared_ptr<const Plan>& general, Variant variant,
                                  LoopMode mode, const Sizes& sizes, const DeviceLimits& limits);

}  // namespace reprise
