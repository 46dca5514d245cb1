// A CUDA driver for tests, which runs generated kernels on the host. It is no GPU and says nothing
// about speed, but it refuses what the real driver refuses and explains why on standard error.
//
//   REPRISE_CXX        the host compiler (default: c++)
//   REPRISE_SIM_NVRTC  1: every source must also pass the real NVRTC, for sm_80 and sm_90
//   REPRISE_SIM_SEED   picks the order of nodes, blocks and threads (default: 1)
//   REPRISE_SIM_SHAPE  MxT: M multiprocessors, each for two blocks of T threads (default: 2x64)
//   REPRISE_SIM_MODE   "exclusive" or "mps": what the device says of itself
//   REPRISE_SIM_FAIL   cuName:N fails the Nth call of that function, and *:N the Nth of all
//   REPRISE_SIM_FAULT  like REPRISE_SIM_FAIL, but the context dies, as after an illegal address
//   REPRISE_SIM_STATS  a file in which to keep the counts of stats.h
#pragma once

#include "absl/status/statusor.h"
#include "server/backend/cuda/driver.h"

namespace reprise::sim {

// The exit status of a process that left objects on the device, or faulted it.
inline constexpr int kUncleanExit = 70;

// Starts a fresh device as the environment describes it. A process has one at a time: an earlier
// one, which must be idle, is discarded. The last one is checked when the process exits.
absl::StatusOr<cuda::Driver> LoadDriver();

}  // namespace reprise::sim
