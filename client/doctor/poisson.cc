#include "client/doctor/poisson.h"

#include <cmath>

namespace reprise::doctor {
namespace {

constexpr char kCg[] = R"graph(
  name: "cg"
  params { name: "rtol" f64: 1e-12 }
  params { name: "max_iterations" i64: 200 }
  buffers { name: "A" shape: ["n", "n"] sparse: true }
  buffers { name: "b" shape: "n" }
  buffers { name: "x" shape: "n" }
  nodes { compute: "x = 0; r = b; p = r; rr = dot(r, r); target = rtol * sqrt(rr)" }
  nodes {
    name: "solve"
    loop {
      nodes { compute: "q = A @ p; alpha = rr / dot(p, q)" }
      nodes { compute: "x += alpha * p; r -= alpha * q" }
      nodes { compute: "rr_next = dot(r, r); p = r + rr_next / rr * p; rr = rr_next" }
      until: "sqrt(rr) <= target"
      max_iterations: "max_iterations"
      monitors { name: "residual" value: "sqrt(rr)" }
    }
  }
)graph";

double RowTimes(const CsrMatrix<double>& a, int64_t row, const std::vector<double>& x) {
  double sum = 0;
  for (int64_t k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k)
    sum += a.values[k] * x[a.columns[k]];
  return sum;
}

}  // namespace

Graph LoadCg(const Session& session) { return session.Load(kCg); }

Poisson::Poisson(int side, double diagonal) {
  const int64_t n = int64_t{side} * side;
  a = {.rows = n, .cols = n, .row_offsets = {0}};
  for (int64_t row = 0; row < n; ++row) {
    const auto add = [&](bool inside, int64_t column) {
      if (!inside) return;
      a.columns.push_back(column);
      a.values.push_back(column == row ? diagonal : -1);
    };
    add(row >= side, row - side);
    add(row % side > 0, row - 1);
    add(true, row);
    add(row % side < side - 1, row + 1);
    add(row < n - side, row + side);
    a.row_offsets.push_back(std::ssize(a.columns));
    solution.push_back(1 + row % 7);
  }
  for (int64_t row = 0; row < n; ++row) b.push_back(RowTimes(a, row, solution));
}

Arguments Poisson::Upload(const Session& session) const {
  return {{"A", session.Upload(a)}, {"b", session.Upload(b)}};
}

double Poisson::Residual(const std::vector<double>& x) const {
  double squares = 0;
  for (int64_t row = 0; row < a.rows; ++row) squares += std::pow(b[row] - RowTimes(a, row, x), 2);
  return std::sqrt(squares);
}

}  // namespace reprise::doctor
