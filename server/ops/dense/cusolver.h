// Adds cuSOLVER's factorisations to a graph, by stream capture. The library is opened at run time.
//
// Its routines for eigenvalues and singular values wait for the host, so a graph cannot hold them.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "server/ops/dense/call.h"

namespace reprise::dense {

struct SolverRequest {
  Call call;
  // Without a graph, it is only found out.
  int64_t work_bytes = 0;
  CUgraph graph = nullptr;
  // The node to follow, or null. Afterwards, the last node added.
  CUgraphNode tail = nullptr;
};

// Needs the one device's primary context to be current. Thread-safe.
CUresult CaptureFactorisation(SolverRequest* request);

}  // namespace reprise::dense
