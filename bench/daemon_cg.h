// The problem on a daemon, solved by examples/cg.txtpb.
#pragma once

#include <cstdint>
#include <reprise/reprise.hpp>
#include <vector>

#include "bench/poisson.h"
#include "bench/timing.h"

namespace reprise::bench {

// Uploads the problem, and gives the arguments that solve it. The one named "x" is `*x`.
Arguments Upload(const Session& session, const Poisson& problem, Buffer* x);

struct DaemonMeasurement {
  // The replay as the daemon timed it, and then as the client did, with its round trip.
  std::vector<Measurement> rows;
  // What the buffers and the executable took.
  int64_t device_bytes = 0;
};

// Solves with every sample of the monitor streamed to the client. The daemon must have no other
// client, or its memory is counted too.
DaemonMeasurement MeasureDaemon(const Session& session, const Graph& cg, const Poisson& problem,
                                LoopMode mode);

}  // namespace reprise::bench
