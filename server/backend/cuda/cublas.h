// Adds cuBLAS's dense product to a graph, by stream capture. The library is opened at run time.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

namespace reprise::cuda {

// result = left @ right, all in row-major order.
struct ProductRequest {
  int64_t rows;
  int64_t columns;
  int64_t terms;
  bool left_transposed;
  bool right_transposed;
  const double* left = nullptr;
  const double* right = nullptr;
  double* result = nullptr;
  // Without one, cuBLAS would add nodes that allocate, which a conditional node's body cannot hold.
  void* workspace = nullptr;  // from a multiple of 256 bytes
  size_t workspace_bytes = 0;

  CUgraph graph = nullptr;
  // The node to follow, or null. Afterwards, the last node added.
  CUgraphNode tail = nullptr;
};

// Needs the one device's primary context to be current. Thread-safe.
CUresult CaptureProduct(ProductRequest* request);

}  // namespace reprise::cuda
