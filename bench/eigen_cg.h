// The baseline on a CPU.
#pragma once

#include "bench/poisson.h"
#include "bench/timing.h"

namespace reprise::bench {

// Eigen's ConjugateGradient at its fastest: a full row-major matrix, no preconditioner, OpenMP.
// The processor must have AVX2 and FMA.
Measurement MeasureEigen(const Poisson& problem);

}  // namespace reprise::bench
