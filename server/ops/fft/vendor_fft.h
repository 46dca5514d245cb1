// Adds cuFFT's transforms to a graph, by stream capture. The library is opened at run time.
#pragma once

#include <cuda.h>

#include <cstddef>

#include "server/ops/fft/pocket.h"

namespace reprise::fft {

struct FftRequest {
  enum Step { kPlan, kCapture, kDestroy };

  Step step;
  Transform transform;
  // kPlan gives these two.
  int plan = 0;
  size_t work_bytes = 0;
  void* work = nullptr;
  CUgraph graph = nullptr;
  // The node to follow, or null. Afterwards, the last node added.
  CUgraphNode tail = nullptr;
};

// Needs the one device's primary context to be current. Thread-safe.
CUresult CallCufft(FftRequest* request);

}  // namespace reprise::fft
