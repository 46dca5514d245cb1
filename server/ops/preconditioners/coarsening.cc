#include "server/ops/preconditioners/coarsening.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "server/ops/preconditioners/rows.h"

namespace reprise {
namespace {

// Makes the vectors orthonormal within each aggregate, and returns their coefficients in that
// basis.
Charged<double> Orthonormalise(Workshop& shop, const Aggregates& aggregates, NullSpace& space) {
  const int64_t count = space.count;
  Csr<char> membership(shop, aggregates.count);
  membership.offsets.reserve(aggregates.of_row.size() + 1);
  membership.columns.reserve(aggregates.of_row.size());
  for (const int32_t group : aggregates.of_row) {
    if (group != kNone) membership.columns.push_back(group);
    membership.offsets.push_back(membership.columns.size());
  }
  membership.values.resize(membership.columns.size());
  const Csr<char> members = Transposed(shop, membership);
  Charged<double> coarse(aggregates.count * count * count, &shop);
  shop.ForEachPart(aggregates.count, [&](int64_t begin, int64_t end, int) {
    for (int64_t group = begin; group < end; ++group) {
      const std::span rows(members.columns.begin() + members.offsets[group],
                           members.columns.begin() + members.offsets[group + 1]);
      const auto dot = [&](int one, int other) {
        double sum = 0;
        for (const int32_t row : rows)
          sum += space.rows[row * count + one] * space.rows[row * count + other];
        return sum;
      };
      for (int k = 0; k < count; ++k) {
        const double whole = dot(k, k);
        for (int earlier = 0; earlier < k; ++earlier) {
          const double share = coarse[(group * count + earlier) * count + k] = dot(earlier, k);
          for (const int32_t row : rows)
            space.rows[row * count + k] -= share * space.rows[row * count + earlier];
        }
        // One that the others span leaves an empty row and column in the next matrix.
        const double rest = k == 0 ? whole : dot(k, k);
        const double length = coarse[(group * count + k) * count + k] =
            rest > 1e-20 * whole ? std::sqrt(rest) : 0;
        for (const int32_t row : rows) space.rows[row * count + k] *= length > 0 ? 1 / length : 0;
      }
    }
  });
  return coarse;
}

}  // namespace

Charged<double> InverseDiagonal(Workshop& shop, const Csr<double>& a) {
  Charged<double> inverse(a.height(), &shop);
  shop.ForEachPart(a.height(), [&](int64_t begin, int64_t end, int) {
    for (int64_t row = begin; row < end; ++row) {
      for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        if (a.columns[k] == row && std::isfinite(1 / a.values[k])) inverse[row] = 1 / a.values[k];
      }
    }
  });
  return inverse;
}

Csr<double> Prolongator(Workshop& shop, const Csr<double>& a,
                        const Charged<double>& inverse_diagonal, double radius,
                        const Aggregates& aggregates, NullSpace& space) {
  const int64_t count = space.count;
  const Charged<double> given(count == 1 ? space.rows.begin() : space.rows.end(), space.rows.end(),
                              &shop);
  Charged<double> coarse = Orthonormalise(shop, aggregates, space);
  // One step of Jacobi's method on that basis. Weak entries are moved to the diagonal.
  const auto fill = [&](int64_t row, RowSum<double>& sum, int) {
    const auto add = [&](int64_t other, double weight) {
      const int32_t group = aggregates.of_row[other];
      for (int k = 0; group != kNone && k < count; ++k)
        sum.Add(group * count + k, weight * space.rows[other * count + k]);
    };
    const double step = -4 / (3 * radius) * inverse_diagonal[row];
    double own = 1;
    for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      const int32_t column = a.columns[k];
      if (column == row) {
        own += step * a.values[k];
      } else if (aggregates.strong[k] || count > 1) {
        add(column, step * a.values[k]);
      } else if (given[row] != 0) {
        own += step * a.values[k] * (given[column] / given[row]);
      }
    }
    add(row, own);
  };
  Csr<double> p = BuildRows<double>(shop, a.height(), aggregates.count * count, fill);
  for (double& value : p.values) value = static_cast<float>(value);
  space.rows = std::move(coarse);
  return p;
}

Csr<double> TripleProduct(Workshop& shop, const Csr<double>& r, const Csr<double>& a,
                          const Csr<double>& p) {
  RowSums<double> products(shop, a.width);
  return BuildRows<double>(
      shop, r.height(), p.width, [&](int64_t row, RowSum<double>& sum, int thread) {
        RowSum<double>& product = products[thread];
        for (int32_t k = r.offsets[row]; k < r.offsets[row + 1]; ++k) {
          const int32_t middle = r.columns[k];
          const double factor = r.values[k];
          for (int32_t j = a.offsets[middle], end = a.offsets[middle + 1]; j < end; ++j)
            product.Add(a.columns[j], factor * a.values[j]);
        }
        product.Drain([&](int32_t middle, double factor) {
          for (int32_t j = p.offsets[middle], end = p.offsets[middle + 1]; j < end; ++j)
            sum.Add(p.columns[j], factor * p.values[j]);
        });
      });
}

}  // namespace reprise
