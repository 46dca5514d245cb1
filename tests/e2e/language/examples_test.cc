// The descriptions in examples/, each against an answer that is found here by other means.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "tests/e2e/solver_cases.h"

namespace reprise::test {
namespace {

using ::testing::AnyOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using ::testing::Values;

using ExamplesTest = SolverTest;

class EverySolverTest : public ExamplesTest, public ::testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Examples, EverySolverTest, Values("cg", "pcg", "bicgstab", "gmres"),
                         [](const auto& info) { return info.param; });

TEST_P(EverySolverTest, SolvesAPositiveDefiniteSystemFromAGuess) {
  ExpectSolves(GetParam(), Tridiagonal(12, -1, 2.5, -1), Wave(12), {}, Vector(12, 1));
}

TEST_P(EverySolverTest, AZeroRightSideTakesNoIterations) {
  const Result result = Solve(GetParam(), Tridiagonal(5, -1, 2, -1), Vector(5), {}, Vector(5, 1));
  EXPECT_EQ(result.reason, Reason::kConverged);
  EXPECT_EQ(result.iterations, 0);
  EXPECT_THAT(x_, Each(0));
}

TEST_P(EverySolverTest, SurvivesAFirstStepThatIsExact) {
  const Result result = Solve(GetParam(), Tridiagonal(4, 0, 2, 0), {1, -1, 1, 1}, {{"rtol", 0.0}});
  EXPECT_EQ(result.reason, Reason::kConverged);
  EXPECT_EQ(result.iterations, 1);
  EXPECT_THAT(x_, ElementsAre(0.5, -0.5, 0.5, 0.5));
}

TEST_P(EverySolverTest, ReportsARightSideThatIsNotFinite) {
  for (double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_EQ(Solve(GetParam(), Tridiagonal(3, -1, 2, -1), {1, bad, 1}).reason, Reason::kNonFinite);
  }
}

TEST_P(EverySolverTest, ASystemWithoutASolutionDoesNotConverge) {
  const Result result = Solve(GetParam(), {{1, 1}, {1, 1}}, {1, 0}, {{"max_iterations", 20}});
  EXPECT_THAT(result.reason, AnyOf(Reason::kAborted, Reason::kNonFinite, Reason::kMaxIterations));
}

TEST_F(ExamplesTest, CgSolvesThePublishedProblemInThePublishedCounts) {
  for (const auto& [n, iterations] : {std::pair{10, 9}, {20, 18}, {90, 89}}) {
    Dense a = Tridiagonal(n, -1, 2, -1);
    a[0][0] = a[n - 1][n - 1] = 1;
    a[0][1] = a[1][0] = 0;
    Vector b(n), expected(n);
    b[n - 1] = 2.0 / n;
    for (int k = 0; k < n; ++k) expected[k] = 2.0 * k / n;

    Arguments arguments = {{"rtol", 0.0}, {"atol", 1e-12}, {"max_iterations", iterations}};
    const Result at_cap = Solve("cg", a, b, arguments, b);
    EXPECT_EQ(at_cap.reason, Reason::kConverged) << n;
    EXPECT_EQ(at_cap.iterations, iterations);
    EXPECT_THAT(x_, Pointwise(DoubleNear(1e-10), expected));

    arguments.back() = {"max_iterations", iterations - 1};
    const Result one_short = Solve("cg", a, b, arguments, b);
    EXPECT_EQ(one_short.reason, Reason::kMaxIterations) << n;
    EXPECT_EQ(one_short.iterations, iterations - 1);
  }
}

TEST_F(ExamplesTest, PcgUndoesBadScalingAndMonitorsThePlainResidual) {
  Dense a = Tridiagonal(40, -1, 8, -1);
  const auto scale = [](size_t i) { return 1.0 + static_cast<double>(i * 7 % 40); };
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < a.size(); ++j) a[i][j] *= scale(i) * scale(j);
  }
  const Vector b = Wave(40);
  EXPECT_LT(3 * ExpectSolves("pcg", a, b).iterations, ExpectSolves("cg", a, b).iterations);

  const Vector ones(40, 1);
  const Result early = Solve("pcg", a, ones, {{"max_iterations", 3}});
  EXPECT_NEAR(early.monitor("residual") / std::sqrt(40), RelativeResidual(Compress(a), x_, ones),
              1e-12);
}

TEST_F(ExamplesTest, PcgRefusesAMatrixThatIsNotPositiveDefinite) {
  for (const Dense& a : {Dense{{1, 2}, {2, 1}}, Tridiagonal(2, 1, -4, 1)}) {
    const Result result = Solve("pcg", a, {1, -1});
    EXPECT_EQ(result.reason, Reason::kAborted);
    EXPECT_EQ(result.message, "A is not positive definite");
  }
  EXPECT_EQ(Solve("pcg", {{0, 1}, {1, 0}}, {1, 2}).reason, Reason::kNonFinite);
}

TEST_F(ExamplesTest, BicgstabSolvesConvectionDiffusion) {
  ExpectSolves("bicgstab", Tridiagonal(40, -1.7, 2.5, -0.3), Wave(40));
}

TEST_F(ExamplesTest, BicgstabStartsAgainAfterABreakdown) {
  // The first step leaves a residual that is orthogonal to the shadow residual.
  ExpectSolves("bicgstab", Tridiagonal(6, -1, 2, 0), {1, 0, 0, 0, 0, 0});
}

TEST_F(ExamplesTest, ARotationStallsBicgstabAndShortCyclesButNotFullGmres) {
  const Dense rotation = {{0, 1}, {-1, 0}};
  EXPECT_EQ(Solve("bicgstab", rotation, {1, 0}).reason, Reason::kAborted);
  EXPECT_THAT(x_, Each(0));
  EXPECT_EQ(Solve("gmres", rotation, {1, 0}, {{"restart", 1}}).reason, Reason::kAborted);
  EXPECT_THAT(x_, Each(0));
  ExpectSolves("gmres", rotation, {1, 0});
}

TEST_F(ExamplesTest, GmresNeedsOneCycleWithRoomAndSeveralWithout) {
  const Dense a = Tridiagonal(14, -1.7, 4, -0.3);
  EXPECT_EQ(ExpectSolves("gmres", a, Wave(14)).iterations, 1);
  const Result restarted = ExpectSolves("gmres", a, Wave(14), {{"restart", 4}});
  EXPECT_GT(restarted.iterations, 1);
  EXPECT_EQ((restarted.loop("arnoldi").total_iterations + 3) / 4, restarted.iterations);
}

TEST_F(ExamplesTest, AGmresCycleMinimisesTheResidualOverTheKrylovSpace) {
  const Dense a = Tridiagonal(10, -1.7, 2.5, -0.3);
  const Vector b = Wave(10);
  const auto dot = [](const Vector& u, const Vector& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  // The normal equations for x = y0 b + y1 A b + y2 A A b.
  Dense powers = {b}, gram(3, Vector(3));
  for (int i = 0; i < 3; ++i) powers.push_back(Multiply(Compress(a), powers.back()));
  Vector right(3), expected(10);
  for (int i = 0; i < 3; ++i) {
    right[i] = dot(powers[i + 1], b);
    for (int j = 0; j < 3; ++j) gram[i][j] = dot(powers[i + 1], powers[j + 1]);
  }
  const Vector y = Eliminate(gram, right);
  for (int i = 0; i < 10; ++i) expected[i] = dot(y, {powers[0][i], powers[1][i], powers[2][i]});

  const Result result = Solve("gmres", a, b, {{"restart", 3}, {"max_iterations", 1}});
  EXPECT_EQ(result.reason, Reason::kMaxIterations);
  EXPECT_THAT(x_, Pointwise(DoubleNear(1e-11), expected));
  EXPECT_NEAR(result.loop("arnoldi").monitor("estimate"), result.monitor("residual"), 1e-13);
}

TEST_F(ExamplesTest, OnlyTheTrueResidualConvergesBicgstabAndGmres) {
  // The recurrences reach this tolerance. The true residual does not, unless it rounds to 0.
  const Dense a = Tridiagonal(12, -1.7, 2.5, -0.3);
  for (const char* solver : {"bicgstab", "gmres"}) {
    const int cap = solver == std::string("gmres") ? 3 : 40;
    const Result result = Solve(solver, a, Wave(12), {{"rtol", 1e-20}, {"max_iterations", cap}});
    EXPECT_TRUE(!result.converged() || result.monitor("residual") == 0) << solver;
    EXPECT_THAT(x_, Pointwise(DoubleNear(1e-12), Eliminate(a, Wave(12)))) << solver;
  }
}

TEST_F(ExamplesTest, HeatReachesTheSolutionOfTheFivePointEquations) {
  constexpr size_t kSide = 7, kPoints = kSide * kSide;
  Dense a = Tridiagonal(kPoints, 0, 1, 0);
  for (size_t i = 1; i + 1 < kSide; ++i) {
    for (size_t at = i * kSide + 1; at + 1 < (i + 1) * kSide; ++at) {
      for (size_t neighbour : {at - 1, at + 1, at - kSide, at + kSide}) a[at][neighbour] = -0.25;
    }
  }
  Vector edges(kPoints);
  std::fill_n(edges.begin(), kSide, 100);

  const Executable heat =
      Instantiate(LoadExample("heat.txtpb"), {{"n", kSide}, {"tolerance", 1e-9}});
  EXPECT_EQ(heat.Replay().reason, Reason::kConverged);
  EXPECT_THAT(Read(heat, "u"), Pointwise(DoubleNear(1e-7), Eliminate(a, edges)));
}

TEST_F(ExamplesTest, KmeansFindsThreeClustersAndLeavesAnUnusedCentre) {
  const Dense middles = {{0, 0}, {10, 1}, {4, 12}};
  Vector points, means(6);
  std::vector<int64_t> labels;
  for (size_t i = 0; i < 60; ++i) {
    labels.push_back(static_cast<int64_t>(i % 3));
    for (size_t axis = 0; axis < 2; ++axis) {
      points.push_back(middles[i % 3][axis] + std::sin(static_cast<double>(i * i + axis)));
      means[i % 3 * 2 + axis] += points.back() / 20;
    }
  }
  double inertia = 0;
  for (size_t at = 0; at < points.size(); ++at) inertia += std::pow(points[at] - means[at % 6], 2);
  means.insert(means.end(), {-90, -90});

  // The second guess starts in the first cluster, so points must change sides.
  const Executable kmeans = Instantiate(
      LoadExample("kmeans.txtpb"), {{"points", Upload(points, {60, 2})},
                                    {"centres", Upload({-1, 0, 1, 0, 3, 9, -90, -90}, {4, 2})}});
  const Result result = kmeans.Replay();
  EXPECT_EQ(result.reason, Reason::kConverged);
  EXPECT_GT(result.iterations, 2);
  EXPECT_NEAR(result.monitor("inertia"), inertia, 1e-10);
  EXPECT_EQ(Read<int64_t>(kmeans, "label"), labels);
  EXPECT_THAT(Read<int64_t>(kmeans, "count"), ElementsAre(20, 20, 20, 0));
  EXPECT_THAT(Read(kmeans, "centres"), Pointwise(DoubleNear(1e-12), means));
}

TEST_F(ExamplesTest, BratuMatchesTheClosedForm) {
  // u(x) = 2 log(cosh(t / 4) / cosh((x - 1/2) t / 2)), where t = sqrt(2 strength) cosh(t / 4).
  double t = 0;
  for (int i = 0; i < 100; ++i) t = std::sqrt(2) * std::cosh(t / 4);
  Vector expected;
  for (int i = 1; i < 200; ++i) {
    expected.push_back(2 * std::log(std::cosh(t / 4) / std::cosh((i / 200.0 - 0.5) * t / 2)));
  }
  const Executable bratu = Instantiate(LoadExample("bratu.txtpb"));
  const Result result = bratu.Replay();
  EXPECT_EQ(result.reason, Reason::kConverged);
  EXPECT_NEAR(result.monitor("peak"), 0.14054, 5e-6);
  // The grid's own error is 4e-7.
  EXPECT_THAT(Read(bratu, "u"), Pointwise(DoubleNear(5e-7), expected));
}

TEST_F(ExamplesTest, BratuDoesNotConvergeWhereThereIsNoSolution) {
  const Result result =
      Instantiate(LoadExample("bratu.txtpb"), {{"strength", 4.0}, {"n", 9}}).Replay();
  EXPECT_THAT(result.reason, AnyOf(Reason::kAborted, Reason::kNonFinite, Reason::kMaxIterations));
}

}  // namespace
}  // namespace reprise::test
