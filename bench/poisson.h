// The problem that every conjugate gradient in the benchmarks solves.
#pragma once

#include <cstdint>
#include <vector>

namespace reprise::bench {

// The five-point stencil on a square grid, in CSR, with a rough right-hand side. A solver starts
// from zero, and stops when the residual has fallen to kTolerance or after `max_iterations`.
struct Poisson {
  static constexpr double kTolerance = 1e-8;

  explicit Poisson(int side);

  // norm(b - A @ x) / norm(b).
  double RelativeResidual(const std::vector<double>& x) const;
  // Of A, b and x.
  int64_t DataBytes() const;

  int n;
  int max_iterations;
  std::vector<int> row_offsets;
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<double> b;
  double b_squared = 0;
};

}  // namespace reprise::bench
