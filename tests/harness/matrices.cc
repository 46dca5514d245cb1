#include "tests/harness/matrices.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace reprise::test {
namespace {

void Add(Matrix& a, int64_t column, double value) {
  a.columns.push_back(column);
  a.values.push_back(value);
}

void EndRow(Matrix& a) { a.row_offsets.push_back(static_cast<int64_t>(a.columns.size())); }

}  // namespace

Matrix Poisson1d(int64_t n) {
  Matrix a{.rows = n, .cols = n, .row_offsets = {0}};
  for (int64_t row = 0; row < n; ++row) {
    if (row > 0) Add(a, row - 1, -1);
    Add(a, row, 2);
    if (row + 1 < n) Add(a, row + 1, -1);
    EndRow(a);
  }
  return a;
}

Matrix Poisson2d(int64_t side) {
  const int64_t n = side * side;
  Matrix a{.rows = n, .cols = n, .row_offsets = {0}};
  for (int64_t row = 0; row < n; ++row) {
    if (row >= side) Add(a, row - side, -1);
    if (row % side > 0) Add(a, row - 1, -1);
    Add(a, row, 4);
    if (row % side + 1 < side) Add(a, row + 1, -1);
    if (row + side < n) Add(a, row + side, -1);
    EndRow(a);
  }
  return a;
}

std::vector<double> Multiply(const Matrix& a, const std::vector<double>& x) {
  std::vector<double> y(a.rows);
  for (int64_t row = 0; row < a.rows; ++row) {
    for (int64_t k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k) {
      y[row] += a.values[k] * x.at(a.columns[k]);
    }
  }
  return y;
}

double RelativeResidual(const Matrix& a, const std::vector<double>& x,
                        const std::vector<double>& b) {
  const std::vector<double> ax = Multiply(a, x);
  double residual = 0;
  double scale = 0;
  for (size_t i = 0; i < ax.size(); ++i) {
    residual += (b.at(i) - ax[i]) * (b[i] - ax[i]);
    scale += b[i] * b[i];
  }
  return std::sqrt(residual / scale);
}

}  // namespace reprise::test
