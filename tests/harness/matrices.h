// Test matrices, and plain arithmetic to check answers with.
#pragma once

#include <cstdint>
#include <reprise/reprise.hpp>
#include <vector>

namespace reprise::test {

// Session::Upload takes one as it is.
using Matrix = CsrMatrix<double>;

// n by n, with rows (-1, 2, -1).
Matrix Poisson1d(int64_t n);

// The five-point stencil (4 on the diagonal) on a grid of `side` by `side` points.
Matrix Poisson2d(int64_t side);

std::vector<double> Multiply(const Matrix& a, const std::vector<double>& x);

// norm(b - a @ x) / norm(b).
double RelativeResidual(const Matrix& a, const std::vector<double>& x,
                        const std::vector<double>& b);

}  // namespace reprise::test
