// examples/implicit_heat.cc against the exact solution of its difference equations.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <sstream>
#include <string>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

constexpr int kSide = 12;
constexpr int kSteps = 8;
constexpr double kSpacing = 1.0 / (kSide + 1);

using Grid = std::array<std::array<double, kSide>, kSide>;

double Angle(int mode) { return std::numbers::pi * (mode + 1) * kSpacing; }

// The orthonormal sine transform on both axes, which is its own inverse.
Grid Transform(const Grid& from) {
  Grid to{};
  for (int k = 0; k < kSide; ++k) {
    for (int l = 0; l < kSide; ++l) {
      for (int i = 0; i < kSide; ++i) {
        for (int j = 0; j < kSide; ++j) {
          to[k][l] += 2 * kSpacing * from[i][j] * std::sin(Angle(k) * (i + 1)) *
                      std::sin(Angle(l) * (j + 1));
        }
      }
    }
  }
  return to;
}

// Sines are the eigenvectors of the Laplacian, so in their basis a step is a division.
Grid Step(const Grid& u, double dt) {
  Grid modes = Transform(u);
  for (int k = 0; k < kSide; ++k) {
    for (int l = 0; l < kSide; ++l) {
      modes[k][l] /=
          1 + dt * (4 - 2 * std::cos(Angle(k)) - 2 * std::cos(Angle(l))) / (kSpacing * kSpacing);
    }
  }
  return Transform(modes);
}

TEST(ImplicitHeatTest, EveryStepMatchesTheSineSeries) {
  const Outcome run =
      RunProgram({ImplicitHeatPath(), std::to_string(kSide), std::to_string(kSteps)},
                 {{"REPRISE_SERVER", SharedDaemon().address()}});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, ::testing::EndsWith("instantiations: 1\n"));

  Grid u{};
  for (int i = kSide / 4; i < kSide - kSide / 4; ++i) std::fill_n(&u[i][kSide / 4], kSide / 2, 100);
  std::istringstream table(run.out.substr(run.out.find('\n')));
  for (int step = 1; step <= kSteps; ++step) {
    u = Step(u, 1e-4 * std::pow(1.25, step - 1));
    double sum = 0;
    for (const auto& row : u) sum += std::reduce(row.begin(), row.end());
    double ignored = 0;
    double peak = 0;
    double mean = 0;
    ASSERT_TRUE(table >> ignored >> ignored >> ignored >> peak >> mean) << run.out;
    EXPECT_NEAR(peak, u[kSide / 2][kSide / 2], 1e-5) << "step " << step;
    EXPECT_NEAR(mean, sum / (kSide * kSide), 1e-5) << "step " << step;
  }
}

TEST(ImplicitHeatTest, RefusesASideThatIsNoNumber) {
  const Outcome run = RunProgram({ImplicitHeatPath(), "wide"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, ::testing::HasSubstr("usage"));
}

}  // namespace
}  // namespace reprise::test
