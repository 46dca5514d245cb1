#include "server/ops/preconditioners/incomplete.h"

#include <algorithm>
#include <complex>
#include <map>
#include <string>

#include "server/ops/preconditioners/rows.h"

namespace reprise {
namespace {

// Beside its row's diagonal entry, a smaller pivot counts as 0.
constexpr double kLeastPivot = 1e-10;

template <typename T>
T Conjugate(T x) {
  if constexpr (std::is_same_v<T, double>) {
    return x;
  } else {
    return std::conj(x);
  }
}

// Factors in place, after moving each diagonal entry away from 0 by `shift` times its size. False
// if a pivot is no good.
template <typename T>
bool Factor(Workshop& shop, const Csr<T>& a, bool definite, double shift, Charged<T>& factors,
            Charged<T>& inverse) {
  factors.assign(a.values.begin(), a.values.end());
  Charged<int32_t> slots(a.width, -1, &shop);
  Charged<int32_t> diagonals(a.width, &shop);
  for (int32_t row = 0; row < a.height(); ++row) {
    Workshop::Poll(row, a.offsets[row + 1] - a.offsets[row]);
    double largest = 0;
    for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      slots[a.columns[k]] = k;
      largest = std::max(largest, std::abs(a.values[k]));
    }
    const int32_t diagonal = diagonals[row] = slots[row];
    T& pivot = factors[diagonal];
    const double size = pivot != 0.0  ? std::max(std::abs(pivot), kLeastPivot * largest)
                        : largest > 0 ? largest
                                      : 1;
    if (shift > 0)
      pivot += shift * size * (definite || pivot == 0.0 ? T(1) : pivot / std::abs(pivot));
    for (int32_t k = a.offsets[row]; k < diagonal; ++k) {
      const int32_t above = a.columns[k];
      const T factor = factors[k] *= inverse[above];
      for (int32_t j = diagonals[above] + 1; factor != 0.0 && j < a.offsets[above + 1]; ++j) {
        if (const int32_t slot = slots[a.columns[j]]; slot >= 0)
          factors[slot] -= factor * factors[j];
      }
    }
    for (int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) slots[a.columns[k]] = -1;
    if (definite) pivot = std::real(pivot);
    if (!((definite ? std::real(pivot) : std::abs(pivot)) > kLeastPivot * size) ||
        !std::isfinite(std::abs(pivot)))
      return false;
    inverse[row] = 1.0 / pivot;
  }
  return true;
}

// Takes the entries next to the diagonal out of a triangle.
template <typename T>
Charged<T> TakeBeside(Workshop& shop, Csr<T>& triangle) {
  Charged<T> beside(triangle.height(), &shop);
  int32_t kept = 0;
  for (int32_t row = 0, k = 0; row < triangle.height(); ++row) {
    for (; k < triangle.offsets[row + 1]; ++k) {
      if (std::abs(triangle.columns[k] - row) == 1) {
        beside[row] = triangle.values[k];
      } else {
        triangle.columns[kept] = triangle.columns[k];
        triangle.values[kept++] = triangle.values[k];
      }
    }
    triangle.offsets[row + 1] = kept;
  }
  triangle.columns.resize(kept);
  triangle.values.resize(kept);
  return beside;
}

// The rows of a triangle in levels, each of which needs only those before it.
struct Schedule {
  Charged<int32_t> starts;
  Charged<int32_t> order;
};

template <typename T>
Schedule ScheduleOf(Workshop& shop, const Csr<T>& triangle, bool lower) {
  Csr<char> levels(shop);  // with one entry in each row, whose column is the row's level
  const int64_t n = triangle.height();
  levels.offsets.resize(n + 1);
  std::iota(levels.offsets.begin(), levels.offsets.end(), 0);
  levels.columns.resize(n);
  levels.values.resize(n);
  for (int64_t step = 0; step < n; ++step) {
    const int64_t row = lower ? step : n - 1 - step;
    int32_t& level = levels.columns[row];
    for (int32_t k = triangle.offsets[row]; k < triangle.offsets[row + 1]; ++k)
      level = std::max(level, levels.columns[triangle.columns[k]] + 1);
    levels.width = std::max<int64_t>(levels.width, level + 1);
  }
  Csr<char> rows = Transposed(shop, levels);
  return {std::move(rows.offsets), std::move(rows.columns)};
}

class IncompleteTask : public SetUpTask {
 public:
  IncompleteTask(Workshop& shop, bool definite) : shop_(shop), definite_(definite) {}

  void Run(SetUpInput input, SetUpResults& results) override {
    results.AddNumber("finite", KeepIfFinite(input.matrix.values));
    results.AddNumber("by_levels", input.gpu);
    input.complex ? RunAs<std::complex<double>>(input, results) : RunAs<double>(input, results);
  }

 private:
  template <typename T>
  void RunAs(SetUpInput& input, SetUpResults& results) {
    Csr<T> a = InOrder<T>(shop_, input);
    Charged<T> factors(&shop_);
    Charged<T> inverse(a.width, &shop_);
    // A shift that makes the diagonal dominate always succeeds, unless it overflows.
    for (double shift = 0; !Factor(shop_, a, definite_, shift, factors, inverse);) {
      shift = shift == 0 ? 1e-3 : shift * (shift < 4 ? 2 : 64);
      if (shift > 1e30) std::ranges::fill(a.values, 0);
    }
    a.values = std::move(factors);
    Csr<T> lower = Triangle(a, true, inverse);
    Csr<T> upper = definite_ ? Transposed(shop_, lower) : Triangle(a, false, inverse);
    if (definite_) std::ranges::transform(upper.values, upper.values.begin(), Conjugate<T>);
    AddVector(results, "inverse", inverse);
    AddTriangle("lower", lower, input.gpu, results);
    AddTriangle("upper", upper, input.gpu, results);
  }

  template <typename T>
  Csr<T> Triangle(const Csr<T>& factors, bool lower, const Charged<T>& inverse) {
    Csr<T> part(shop_, factors.width);
    part.offsets.reserve(factors.offsets.size());
    part.columns.reserve(factors.columns.size() / 2);
    part.values.reserve(factors.columns.size() / 2);
    for (int32_t row = 0; row < factors.height(); ++row) {
      for (int32_t k = factors.offsets[row]; k < factors.offsets[row + 1]; ++k) {
        if (lower ? factors.columns[k] >= row : factors.columns[k] <= row) continue;
        part.columns.push_back(factors.columns[k]);
        part.values.push_back(lower ? factors.values[k] : factors.values[k] * inverse[row]);
      }
      part.offsets.push_back(part.columns.size());
    }
    return part;
  }

  template <typename T>
  void AddTriangle(const std::string& name, Csr<T>& triangle, bool gpu, SetUpResults& results) {
    if (!gpu) AddVector(results, name + ".beside", TakeBeside(shop_, triangle));
    AddMatrixOf<T>(results, name, triangle);
    if (!gpu) return;
    if (!schedules_.contains(name))
      schedules_.emplace(name, ScheduleOf(shop_, triangle, name == "lower"));
    const Schedule& schedule = schedules_.at(name);
    results.AddNumber(name + ".levels", std::ssize(schedule.starts) - 1);
    AddVector(results, name + ".starts", schedule.starts);
    AddVector(results, name + ".order", schedule.order);
  }

  Workshop& shop_;
  const bool definite_;
  std::map<std::string, Schedule> schedules_;
};

class IncompleteFactors : public SetUpOperation {
 public:
  explicit IncompleteFactors(bool definite) : definite_(definite) {}
  std::string_view Name() const override { return definite_ ? "ic" : "ilu"; }
  std::string Describe() const override { return "incomplete factors with no fill"; }
  std::unique_ptr<SetUpTask> NewTask(Workshop& shop) const override {
    return std::make_unique<IncompleteTask>(shop, definite_);
  }

 private:
  const bool definite_;
};

}  // namespace

std::shared_ptr<const SetUpOperation> NewIncompleteFactors(bool definite) {
  return std::make_shared<const IncompleteFactors>(definite);
}

}  // namespace reprise
