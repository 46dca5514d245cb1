// Conjugate gradient written directly in CUDA, in each way that a programmer might: the baselines.
// Failures throw std::runtime_error.
#pragma once

#include <string>
#include <vector>

#include "bench/poisson.h"
#include "bench/timing.h"

namespace reprise::bench {

// The rung that Reprise is held to.
inline constexpr char kUnrolledRung[] = "while, unrolled 8 times";

// The name of the GPU that the rungs run on.
std::string LadderDevice();

// Times each rung that fits the problem, at the best of its launch shapes.
std::vector<Measurement> MeasureLadder(const Poisson& problem);

}  // namespace reprise::bench
