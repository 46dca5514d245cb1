#include "bench/eigen_cg.h"

#include <Eigen/IterativeLinearSolvers>
#include <string>
#include <vector>

namespace reprise::bench {

Measurement MeasureEigen(const Poisson& problem) {
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  const Eigen::Map<const Matrix> a(problem.n, problem.n, std::ssize(problem.values),
                                   problem.row_offsets.data(), problem.columns.data(),
                                   problem.values.data());
  const Eigen::VectorXd b = Eigen::Map<const Eigen::VectorXd>(problem.b.data(), problem.n);
  Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> cg(
      a);
  cg.setTolerance(Poisson::kTolerance);
  cg.setMaxIterations(problem.max_iterations);

  Eigen::VectorXd x = Eigen::VectorXd::Zero(problem.n);
  std::vector<double> times;
  times.reserve(kSolves);
  for (int i = 0; i < kSolves; ++i) times.push_back(Microseconds([&] { x = cg.solve(b); }));

  // Eigen does not count the iteration in which it converges.
  const int iterations = cg.iterations() + (cg.iterations() < problem.max_iterations ? 1 : 0);
  return {"Eigen", Median(times) / iterations, iterations,
          problem.RelativeResidual({x.begin(), x.end()}),
          std::to_string(Eigen::nbThreads()) + " threads"};
}

}  // namespace reprise::bench
