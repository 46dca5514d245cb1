// The four linear solvers on systems that are singular, ill-conditioned, badly scaled or empty.
#include <cmath>
#include <limits>
#include <string>

#include "tests/e2e/solver_cases.h"

namespace reprise::test {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::Values;

// A chain of springs with these stiffnesses, held at both ends.
Dense Chain(const Vector& springs) {
  Dense a = Tridiagonal(springs.size() - 1, 0, 0, 0);
  for (size_t i = 0; i < a.size(); ++i) {
    a[i][i] = springs[i] + springs[i + 1];
    if (i > 0) a[i][i - 1] = a[i - 1][i] = -springs[i];
  }
  return a;
}

Vector Times(double factor, Vector values) {
  for (double& value : values) value *= factor;
  return values;
}

Dense Times(double factor, Dense a) {
  for (Vector& row : a) row = Times(factor, row);
  return a;
}

class HardSystemsTest : public SolverTest, public ::testing::WithParamInterface<std::string> {
 protected:
  Result Run(const Dense& a, const Vector& b, Arguments arguments = {}, const Vector& guess = {}) {
    return Solve(GetParam(), a, b, std::move(arguments), guess);
  }

  void ExpectGivesUpSoon(const Result& result, const Dense& a, const Vector& b) const {
    EXPECT_EQ(result.reason, Reason::kAborted);
    EXPECT_THAT(result.message, HasSubstr("singular"));
    EXPECT_LT(result.iterations, 100 * std::ssize(b));
    // Rounding in b - A x is as large as the residual itself.
    const double monitored = result.monitor("residual") / std::sqrt(b.size());
    EXPECT_NEAR(std::log10(monitored), std::log10(RelativeResidual(Compress(a), x_, b)), 1);
  }
};
using CgOnHardSystemsTest = HardSystemsTest;

const auto kName = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(Examples, HardSystemsTest, Values("cg", "pcg", "bicgstab", "gmres"),
                         kName);
INSTANTIATE_TEST_SUITE_P(Examples, CgOnHardSystemsTest, Values("cg", "pcg"), kName);

TEST_P(HardSystemsTest, APlateWithoutAnEdgeHasNoSolution) {
  constexpr size_t kSide = 4;
  Dense a = Tridiagonal(kSide * kSide, 0, 0, 0);
  for (size_t i = 0; i < a.size(); ++i) {
    for (const size_t j : {i + 1, i + kSide}) {
      if (j >= a.size() || (j == i + 1 && j % kSide == 0)) continue;
      a[i][j] = a[j][i] = -0.1;
      a[i][i] += 0.1;
      a[j][j] += 0.1;
    }
  }
  const Result result = Run(a, Vector(a.size(), 1), {{"max_iterations", 500}});
  EXPECT_FALSE(result.ok());
  EXPECT_EQ(result.message.empty(), result.reason != Reason::kAborted);
}

TEST_P(CgOnHardSystemsTest, GivesUpSoonWhereRoundingHidesTheTolerance) {
  Vector springs(21, 1);
  for (size_t i = 1; i < springs.size(); i += 3) springs[i] = 1.1e10;
  const Vector ones(20, 1);
  ExpectGivesUpSoon(Run(Chain(springs), ones), Chain(springs), ones);
  const Dense easy = Tridiagonal(20, -1, 2.1, -1);
  ExpectGivesUpSoon(Run(easy, ones, {{"rtol", 1e-18}}), easy, ones);

  Dense hilbert(12, Vector(12));
  for (int i = 0; i < 12; ++i) {
    for (int j = 0; j < 12; ++j) hilbert[i][j] = 1.0 / (i + j + 1);
  }
  EXPECT_FALSE(Run(hilbert, Wave(12), {{"max_iterations", 2000}}).ok());
}

TEST_P(HardSystemsTest, GoesOnFromAGuessSoLargeThatTheResidualDrifts) {
  const Dense a = Tridiagonal(12, -1, 2.1, -1);
  const Result result = ExpectSolves(GetParam(), a, Vector(12, 1), {}, Vector(12, 1e15));
  EXPECT_LE(result.monitor("residual"), 1e-11 * std::sqrt(12));
}

TEST_P(HardSystemsTest, TheAnswerIsRightAtAnyScale) {
  const Dense a = Tridiagonal(8, -1, 2.5, -1);
  const Vector expected = Eliminate(a, Wave(8));
  for (const auto& [of_a, of_b] : {std::pair{1.0, 1e-170},
                                   {1.0, 1e170},
                                   {1e-170, 1.0},
                                   {1e170, 1e20},
                                   {1e-170, 1e-170},
                                   {1e-280, 1e-25}}) {
    SCOPED_TRACE(::testing::Message() << of_a << " " << of_b);
    EXPECT_EQ(Run(Times(of_a, a), Times(of_b, Wave(8))).reason, Reason::kConverged);
    EXPECT_THAT(Times(of_a / of_b, x_), Pointwise(DoubleNear(1e-7), expected));
  }
  // These answers are outside the range of an F64.
  EXPECT_FALSE(Run(Times(1e-170, a), Times(1e150, Wave(8))).ok());
  EXPECT_FALSE(Run(Times(1e170, a), Times(1e-170, Wave(8)), {{"max_iterations", 100}}).ok());
}

TEST_P(HardSystemsTest, TwoHugeRowsDoNotHideTheOthers) {
  constexpr int kRows = 12;
  for (const double penalty : {1e6, 1e10, 1e30}) {
    Dense a = Tridiagonal(kRows, -1, 2, -1);
    a[0][0] = a[kRows - 1][kRows - 1] = 1 + penalty;
    Vector b(kRows);
    b[0] = penalty;
    b[kRows - 1] = 2 * penalty;
    const Vector expected = Eliminate(a, b);
    // The second guess is nearly right in every row, and GMRES needs many cycles.
    Vector near = expected;
    for (int i = 0; i < kRows; ++i) near[i] += 1e-5 * i * (kRows - 1 - i);
    for (const Vector& guess : {Vector(), near}) {
      const Arguments arguments = GetParam() == "gmres" ? Arguments{{"restart", 5}} : Arguments();
      EXPECT_EQ(Run(a, b, arguments, guess).reason, Reason::kConverged) << penalty;
      EXPECT_THAT(x_, Pointwise(DoubleNear(1e-6), expected)) << penalty;
    }
  }
}

TEST_P(HardSystemsTest, ASmallRowByItselfIsSolvedToo) {
  Dense a = Times(1e10, Tridiagonal(8, -1, 2.5, -1));
  a[0][0] = 1;
  a[0][1] = a[1][0] = 0;
  const Vector expected = Wave(8);
  EXPECT_EQ(Run(a, Multiply(Compress(a), expected)).reason, Reason::kConverged);
  EXPECT_THAT(x_, Pointwise(DoubleNear(1e-6), expected));
}

TEST_P(HardSystemsTest, AnEmptySystemIsSolvedAndOneThatIsNotFiniteIsNot) {
  EXPECT_EQ(Run({}, {}).reason, Reason::kConverged);
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_EQ(Run({{2, bad}, {bad, 2}}, {1, 1}).reason, Reason::kNonFinite);
    EXPECT_EQ(Run({{2, 1}, {1, 2}}, {1, 1}, {}, {bad, 0}).reason, Reason::kNonFinite);
  }
}

}  // namespace
}  // namespace reprise::test
