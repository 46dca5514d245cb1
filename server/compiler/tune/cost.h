// A model of a plan's time on a GPU, good enough to rank the ways to run it.
//
// A stage takes the longer of its bytes and its loads' latencies, plus the time to issue them, plus
// a launch or a barrier. Each loop is taken to make 30 passes. Times are in microseconds, for one
// pass of the deepest loop.
#pragma once

#include "server/compiler/tune/launch.h"

namespace reprise {

// What a choice may depend on: a new value of any other parameter must never compile.
Sizes ExtentsOnly(const Program& program, Sizes sizes);

// With a kernel for each stage, in while nodes.
double TimeOfLaunches(const Plan& plan, const Sizes& sizes, const DeviceLimits& limits);
// With each region in the better of one block and a grid.
double TimeOfRegions(const Plan& plan, const Sizes& sizes, const DeviceLimits& limits);

// The launch of a region, but for its shared memory. It has at most a block for each processor.
Launch PlanRegionLaunch(const Plan& plan, const Unit& region, const Sizes& sizes,
                        const DeviceLimits& limits);

}  // namespace reprise
