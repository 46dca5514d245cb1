// Small linear systems, their answers by elimination, and a way to give them to the examples.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {

using Vector = std::vector<double>;
using Dense = std::vector<Vector>;

inline Matrix Compress(const Dense& a) {
  Matrix matrix{.rows = std::ssize(a), .cols = std::ssize(a), .row_offsets = {0}};
  for (const Vector& row : a) {
    for (int64_t j = 0; j < std::ssize(row); ++j) {
      if (row[j] == 0) continue;
      matrix.columns.push_back(j);
      matrix.values.push_back(row[j]);
    }
    matrix.row_offsets.push_back(std::ssize(matrix.columns));
  }
  return matrix;
}

inline Dense Tridiagonal(size_t n, double below, double on, double above) {
  Dense a(n, Vector(n));
  for (size_t i = 0; i < n; ++i) {
    if (i > 0) a[i][i - 1] = below;
    a[i][i] = on;
    if (i + 1 < n) a[i][i + 1] = above;
  }
  return a;
}

inline Vector Wave(size_t n) {
  Vector b(n);
  for (size_t i = 0; i < n; ++i) b[i] = std::cos(static_cast<double>(i * i));
  return b;
}

// Gauss-Jordan elimination with partial pivoting.
inline Vector Eliminate(Dense a, Vector b) {
  const size_t n = b.size();
  for (size_t k = 0; k < n; ++k) {
    for (size_t i = k + 1; i < n; ++i) {
      if (std::abs(a[i][k]) <= std::abs(a[k][k])) continue;
      std::swap(a[i], a[k]);
      std::swap(b[i], b[k]);
    }
    for (size_t i = 0; i < n; ++i) {
      const double factor = i == k ? 0 : a[i][k] / a[k][k];
      for (size_t j = k; j < n; ++j) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (size_t i = 0; i < n; ++i) b[i] /= a[i][i];
  return b;
}

class SolverTest : public SessionTest {
 protected:
  // Leaves the answer in x_. The first guess is zero unless one is given.
  Result Solve(const std::string& solver, const Dense& a, const Vector& b, Arguments arguments = {},
               Vector guess = {}) {
    guess.resize(b.size());
    arguments.emplace_back("A", session_.Upload(Compress(a)));
    arguments.emplace_back("b", Upload(b));
    arguments.emplace_back("x", Upload(guess));
    const Executable executable = Instantiate(LoadExample(solver + ".txtpb"), arguments);
    Result result = executable.Replay();
    x_ = Read(executable, "x");
    return result;
  }

  // For matrices whose inverse has a small norm.
  Result ExpectSolves(const std::string& solver, const Dense& a, const Vector& b,
                      Arguments arguments = {}, const Vector& guess = {}) {
    arguments.emplace_back("rtol", 1e-11);
    Result result = Solve(solver, a, b, arguments, guess);
    EXPECT_EQ(result.reason, Reason::kConverged) << solver;
    EXPECT_LT(RelativeResidual(Compress(a), x_, b), 1.1e-11) << solver;
    EXPECT_THAT(x_, ::testing::Pointwise(::testing::DoubleNear(1e-9), Eliminate(a, b))) << solver;
    return result;
  }

  Vector x_;
};

}  // namespace reprise::test
