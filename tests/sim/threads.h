// What the scheduler keeps for each CUDA thread and each resident block.
#pragma once

#include <optional>

#include "tests/sim/abi.h"
#include "tests/sim/fiber.h"
#include "tests/sim/hardware.h"
#include "tests/sim/shared_memory.h"

namespace reprise::sim {

using reprise_sim::WarpOperation;
using Bits = unsigned long long;

struct Block;

struct Thread {
  reprise_sim::Coordinates coordinates;
  Block* block = nullptr;
  // The lanes of its warp that wait in a warp operation.
  unsigned* waiting_lanes = nullptr;
  // The slot that it sleeps on, if any.
  const void* awaited = nullptr;
  unsigned lane = 0;
  unsigned polls = 0;
  bool finished = false;
  // What it brings to a barrier or a warp operation, and what it takes away.
  WarpOperation operation = WarpOperation::kSync;
  unsigned mask = 0;
  unsigned source = 0;
  Bits value = 0;
  Bits result = 0;
  // For ThreadSanitizer: what this lane did before a __syncwarp, and what all its lanes did.
  Bits arrival = 0;
  Bits departure = 0;
  std::optional<Fiber> fiber;
};

struct Block {
  Thread* threads = nullptr;
  unsigned waiting_lanes[kMaxThreadsPerUserBlock / kWarpSize] = {};
  unsigned arrived = 0;
  int line = 0;
  bool any = false;
  unsigned barriers = 0;
  // For ThreadSanitizer. They alternate, so that a fast thread's next barrier orders nothing early.
  Bits barrier_tags[2] = {};
  SharedMemory shared;
};

}  // namespace reprise::sim
