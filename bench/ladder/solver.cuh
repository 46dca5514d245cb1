// What the kernels of all rungs share.
#pragma once

namespace reprise::bench {

// With rr = dot(r, r), the solver stops when rr <= target or iteration == limit.
struct State {
  double rr, rr_next, alpha, beta, target;
  int iteration, limit, done, done_seen;
};

// Device addresses. A solve starts with x = 0 and r = p = b.
struct Solver {
  int n;
  int *row, *col;
  double *val, *x, *r, *p, *q;
  // A partial sum for each block, of dot(p, q) and of dot(r, r).
  double *part_pq, *part_rr;
  State* state;
};

#define FOR_ROWS(i, s) \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (s).n; i += gridDim.x * blockDim.x)

__device__ inline double WarpSum(double v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0U, v, d);
  return v;
}

// Sums over the block in a fixed order; every thread gets the result.
__device__ inline double BlockSum(double v) {
  __shared__ double warps[32];
  v = WarpSum(v);
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = v;
  __syncthreads();
  return WarpSum(threadIdx.x % 32 < blockDim.x / 32 ? warps[threadIdx.x % 32] : 0);
}

__device__ inline double SumPartials(const double* partials, int count) {
  double v = 0;
  for (int i = threadIdx.x; i < count; i += blockDim.x) v += partials[i];
  return BlockSum(v);
}

__device__ inline double RowTimesP(const Solver& s, int i) {
  double sum = 0;
  for (int k = __ldg(s.row + i), end = __ldg(s.row + i + 1); k < end; ++k) {
    sum += __ldg(s.val + k) * s.p[__ldg(s.col + k)];
  }
  return sum;
}

// The three fused stages of an iteration. They move the matrix once, and 2 + 6 + 3 vectors.

// q = A @ p. Returns this thread's part of dot(p, q).
__device__ __forceinline__ double Multiply(const Solver& s) {
  double v = 0;
  FOR_ROWS(i, s) {
    const double q = RowTimesP(s, i);
    s.q[i] = q;
    v += q * s.p[i];
  }
  return v;
}

// x += alpha * p; r -= alpha * q. Returns this thread's part of dot(r, r).
__device__ __forceinline__ double Step(const Solver& s, double alpha) {
  double v = 0;
  FOR_ROWS(i, s) {
    s.x[i] += alpha * s.p[i];
    const double r = s.r[i] - alpha * s.q[i];
    s.r[i] = r;
    v += r * r;
  }
  return v;
}

// p = r + beta * p.
__device__ __forceinline__ void Turn(const Solver& s, double beta) {
  FOR_ROWS(i, s) s.p[i] = s.r[i] + beta * s.p[i];
}

}  // namespace reprise::bench
