#include "bench/poisson.h"

#include <cmath>

namespace reprise::bench {

Poisson::Poisson(int side)
    : n(side * side), max_iterations(side > 1024 ? 200 : 1000), row_offsets{0}, b(n) {
  const auto add = [this](bool inside, int column, double value) {
    if (!inside) return;
    columns.push_back(column);
    values.push_back(value);
  };
  for (int i = 0; i < n; ++i) {
    add(i >= side, i - side, -1);
    add(i % side > 0, i - 1, -1);
    add(true, i, 4);
    add(i % side < side - 1, i + 1, -1);
    add(i < n - side, i + side, -1);
    row_offsets.push_back(static_cast<int>(columns.size()));
    b[i] = (i * 2654435761U % 1000) / 1000.0 - 0.5;
    b_squared += b[i] * b[i];
  }
}

double Poisson::RelativeResidual(const std::vector<double>& x) const {
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    double residual = b[i];
    for (int k = row_offsets[i]; k < row_offsets[i + 1]; ++k) residual -= values[k] * x[columns[k]];
    sum += residual * residual;
  }
  return std::sqrt(sum / b_squared);
}

int64_t Poisson::DataBytes() const {
  return (row_offsets.size() + columns.size()) * sizeof(int) +
         (values.size() + 2 * b.size()) * sizeof(double);
}

}  // namespace reprise::bench
