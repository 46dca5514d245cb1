// The linear system that the checks solve, and their solver.
#pragma once

#include <cstdint>
#include <reprise/reprise.hpp>
#include <vector>

namespace reprise::doctor {

// Conjugate gradient from x = 0, with the loop of examples/cg.txtpb. It takes A, b, rtol and
// max_iterations, and has the monitor "residual".
Graph LoadCg(const Session& session);

// The five-point stencil on a square grid, with a right-hand side that is made from its solution.
struct Poisson {
  // With a `diagonal` of 4 it is the Laplacian. With more, CG needs few iterations at any size.
  Poisson(int side, double diagonal);

  // A and b.
  Arguments Upload(const Session& session) const;

  // The norm of b - A x.
  double Residual(const std::vector<double>& x) const;

  CsrMatrix<double> a;
  std::vector<double> solution;
  std::vector<double> b;
};

}  // namespace reprise::doctor
