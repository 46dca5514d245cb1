// The parts of coarsening.h that need eigenvalues or singular values.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "server/ops/dense/lapack.h"
#include "server/ops/preconditioners/coarsening.h"

namespace reprise {
namespace {

// False if the routine has failed.
bool RunDense(Workshop& shop, dense::Call call) {
  int32_t info = 0;
  Charged<std::byte> work(dense::LapackWorkBytes(call), &shop);
  call.info = &info;
  call.work = work.data();
  dense::RunLapack(call);
  return info == 0;
}

double LargestEigenvalue(Workshop& shop, const std::vector<double>& diagonal,
                         const std::vector<double>& beside) {
  const int n = diagonal.size();
  std::vector<double> matrix(diagonal.size() * n);
  std::vector<double> values(n);
  for (int k = 0; k < n; ++k) {
    matrix[k * n + k] = diagonal[k];
    if (k + 1 < n) matrix[k * n + k + 1] = beside[k];
  }
  RunDense(shop, {dense::Call::kEigh, false, n, n, 0, {matrix.data(), values.data()}});
  return values.back();
}

// Adds up what `term` gives for each part, in their order.
double SumOfParts(Workshop& shop, int64_t count, absl::FunctionRef<double(int64_t, int64_t)> term) {
  std::vector<double> sums(Workshop::PartsOf(count));
  shop.ForEachPart(count, [&](int64_t begin, int64_t end, int) {
    sums[begin / Workshop::kPartLength] = term(begin, end);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

// Lanczos's method gives a value from below, and Gershgorin's circles one from above.
double SpectralRadius(Workshop& shop, const Csr<double>& a,
                      const Charged<double>& inverse_diagonal) {
  constexpr int kSteps = 12;
  constexpr double kMargin = 1.1;
  const int64_t n = a.height();
  Charged<double> now(n, &shop);
  Charged<double> before(n, &shop);
  std::vector<double> bounds(Workshop::PartsOf(n) + 1, 1.0);
  // Lengths are measured with the diagonal as weights, in which the scaled matrix is symmetric.
  const auto weighed = [&](int64_t row, double x, double y) {
    return inverse_diagonal[row] != 0 ? x * y / std::abs(inverse_diagonal[row]) : 0;
  };
  double length = std::sqrt(SumOfParts(shop, n, [&](int64_t begin, int64_t end) {
    double squares = 0;
    double bound = 0;
    for (int64_t row = begin; row < end; ++row) {
      double sum = 0;
      for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) sum += std::abs(a.values[k]);
      bound = std::max(bound, sum * std::abs(inverse_diagonal[row]));
      const uint64_t mixed = (row + 1) * 0x9E3779B97F4A7C15;
      const double noise =
          static_cast<int64_t>((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93) * 0x1p-63;
      now[row] = noise * std::sqrt(std::abs(inverse_diagonal[row]));
      squares += weighed(row, now[row], now[row]);
    }
    bounds[begin / Workshop::kPartLength] = bound;
    return squares;
  }));
  const double bound = std::ranges::max(bounds);
  std::vector<double> diagonal;
  std::vector<double> beside;
  double estimate = bound;
  // `now` is `length` times the latest vector, and `before` is `earlier` times the one before.
  for (double earlier = 1;
       std::ssize(diagonal) < kSteps && length > 1e-8 && std::isfinite(length);) {
    const double back = length / earlier;
    const double along = SumOfParts(shop, n, [&](int64_t begin, int64_t end) {
      double dot = 0;
      for (int64_t row = begin; row < end; ++row) {
        double sum = 0;
        for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
          sum += a.values[k] * now[a.columns[k]];
        before[row] = sum * inverse_diagonal[row] / length - back * before[row];
        dot += weighed(row, before[row], now[row]);
      }
      return dot / length;
    });
    if (!std::isfinite(along)) break;
    diagonal.push_back(along);
    estimate = kMargin * LargestEigenvalue(shop, diagonal, beside);
    if (estimate >= bound) break;
    const double share = along / length;
    earlier = length;
    length = beside.emplace_back(std::sqrt(SumOfParts(shop, n, [&](int64_t begin, int64_t end) {
      double squares = 0;
      for (int64_t row = begin; row < end; ++row) {
        before[row] -= share * now[row];
        squares += weighed(row, before[row], before[row]);
      }
      return squares;
    })));
    now.swap(before);
  }
  return std::clamp(estimate, 1.0, bound);
}

Charged<double> DenseInverse(Workshop& shop, const Csr<double>& a,
                             const Charged<double>& inverse_diagonal) {
  constexpr double kSingular = 1e-13;
  const int n = a.height();
  const size_t elements = size_t{1} * n * n;
  Charged<double> inverse(elements, &shop);
  if (n == 0) return inverse;
  std::vector<double> scale(n);
  for (int row = 0; row < n; ++row)
    scale[row] = inverse_diagonal[row] != 0 ? std::sqrt(std::abs(inverse_diagonal[row])) : 1;
  // LAPACK takes it for its transpose, and so gives the inverse by rows.
  Charged<double> scaled(elements, &shop);
  for (int row = 0; row < n; ++row) {
    for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
      scaled[row * n + a.columns[k]] = scale[row] * a.values[k] * scale[a.columns[k]];
    const double* const first = scaled.data() + int64_t{row} * n;
    if (std::all_of(first, first + n, [](double value) { return value == 0; }))
      scaled[row * n + row] = 1;
    inverse[row * n + row] = 1;
  }
  if (!std::ranges::all_of(scaled, [](double value) { return std::isfinite(value); }))
    return inverse;
  Charged<double> factors(scaled, &shop);
  std::vector<int32_t> pivots(n);
  if (!RunDense(
          shop,
          {dense::Call::kSolve, false, n, n, n, {factors.data(), pivots.data(), inverse.data()}}) ||
      !std::ranges::all_of(inverse,
                           [&](double value) { return std::abs(value) * n * kSingular < 1; })) {
    Charged<double> right(elements, &shop);
    std::vector<double> values(n);
    RunDense(shop, {dense::Call::kSvd,
                    false,
                    n,
                    n,
                    0,
                    {scaled.data(), values.data(), factors.data(), right.data()}});
    std::ranges::fill(inverse, 0);
    for (int k = 0; k < n; ++k) {
      Workshop::Poll(0);
      const bool null = values[k] <= kSingular * values[0];
      const double* const left = factors.data() + int64_t{k} * n;
      std::vector<double> other(left, left + n);
      for (int j = 0; j < n; ++j)
        other[j] = null ? other[j] / values[0] : right[j * n + k] / values[k];
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) inverse[i * n + j] += left[i] * other[j];
      }
    }
  }
  for (size_t at = 0; at < elements; ++at) inverse[at] *= scale[at / n] * scale[at % n];
  return inverse;
}

}  // namespace reprise
