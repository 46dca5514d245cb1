// The kernel of small_kernels.h. nvcc compiles it for the baseline, and Reprise gets its text.
#pragma once

// No two steps commute, so the answer shows their number and their order.
extern "C" __global__ void small_step(unsigned* x, long long n, long long step) {
  const long long i = blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
  if (i < n) x[i] = 5 * x[i] + static_cast<unsigned>(i + step);
}
