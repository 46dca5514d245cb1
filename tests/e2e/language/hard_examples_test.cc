// The other examples on input that is singular, badly scaled, empty or not finite.
#include <cmath>
#include <limits>
#include <string>

#include "tests/e2e/solver_cases.h"

namespace reprise::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class HardExamplesTest : public SessionTest {
 protected:
  Result Run(const std::string& name, const Arguments& arguments) {
    last_.emplace(Instantiate(LoadExample(name + ".txtpb"), arguments));
    return last_->Replay();
  }
  template <typename T = double>
  std::vector<T> Get(const std::string& name) const {
    return Read<T>(last_.value(), name);
  }

  static void ExpectAborted(const Result& result, const std::string& why) {
    EXPECT_EQ(result.reason, Reason::kAborted);
    EXPECT_THAT(result.message, HasSubstr(why));
  }

 private:
  std::optional<Executable> last_;
};

TEST_F(HardExamplesTest, HeatIsWithinItsToleranceOfTheSteadyStateAtAnyScale) {
  // By symmetry, the centre is at a quarter of the top.
  for (const double top : {1.0, 1e-200, -1e200}) {
    EXPECT_TRUE(Run("heat", {{"n", 13}, {"top", top}, {"tolerance", 1e-2}}).converged());
    EXPECT_NEAR(Get("u")[13 * 13 / 2] / top, 0.25, 1e-2);
  }
  EXPECT_TRUE(Run("heat", {{"n", 1}}).converged());
  EXPECT_TRUE(Run("heat", {{"n", 5}, {"top", 0.0}}).converged());
  EXPECT_EQ(Run("heat", {{"n", 5}, {"top", kNan}}).reason, Reason::kNonFinite);
}

TEST_F(HardExamplesTest, KmeansFindsTheSameClustersAtAnyScaleAndNoneBesideANan) {
  const auto run = [&](double scale, double last = 11) {
    return Run("kmeans", {{"points", Upload({0, scale, 10 * scale, last * scale}, {4, 1})},
                          {"centres", Upload({0, scale}, {2, 1})}});
  };
  for (const double scale : {1.0, 1e-200, 1e200}) {
    EXPECT_TRUE(run(scale).converged());
    EXPECT_THAT(Get<int64_t>("label"), ElementsAre(0, 0, 1, 1)) << scale;
  }
  EXPECT_EQ(run(1, kNan).reason, Reason::kNonFinite);
  EXPECT_EQ(run(1, kInfinity).reason, Reason::kNonFinite);
  EXPECT_TRUE(Run("kmeans", {{"points", Upload({}, {0, 1})}, {"centres", Upload({0, 1}, {2, 1})}})
                  .converged());
}

TEST_F(HardExamplesTest, PageRankIsRightOrSaysWhyNot) {
  const auto run = [&](double weight, double damping) {
    const Dense links = {{0, weight, 0}, {weight, 0, 0}, {weight, 0, 0}};
    return Run("pagerank", {{"links", session_.Upload(Compress(links))}, {"damping", damping}});
  };
  const auto ranks = [](double d) {
    const double first = (1 + 2 * d) / (1 + d) / 3;
    return Vector{first, 1 - first - (1 - d) / 3, (1 - d) / 3};
  };
  for (const auto& [weight, damping] : {std::pair{1.0, 0.99}, {1e-200, 0.5}, {1e200, 0.5}}) {
    EXPECT_TRUE(run(weight, damping).converged());
    EXPECT_THAT(Get("rank"), Pointwise(DoubleNear(1e-10), ranks(damping)));
  }
  ExpectAborted(run(-3, 0.85), "negative weight");
  ExpectAborted(run(kInfinity, 0.85), "add up to more");
  ExpectAborted(run(1, 1.5), "damping");
  EXPECT_EQ(run(kNan, 0.85).reason, Reason::kNonFinite);
  EXPECT_TRUE(Run("pagerank", {{"links", session_.Upload(Compress({}))}}).converged());
}

TEST_F(HardExamplesTest, BratuIsRightUnderATinyLoad) {
  // The linear problem peaks at an eighth of its load.
  const Result tiny = Run("bratu", {{"n", 9}, {"strength", 1e-200}});
  EXPECT_TRUE(tiny.converged());
  EXPECT_NEAR(tiny.monitor("peak") / 1e-200, 0.125, 1e-8);
  EXPECT_TRUE(Run("bratu", {{"n", 9}, {"strength", 0.0}}).converged());
  EXPECT_EQ(Run("bratu", {{"n", 9}, {"strength", kNan}}).reason, Reason::kNonFinite);
}

TEST_F(HardExamplesTest, TridiagonalNamesTheSystemsThatItCannotSolve) {
  // Each has two rows, with ones beside the diagonal.
  const auto run = [&](const Vector& main, double rhs = 1) {
    return Run("tridiagonal",
               {{"lower", 1}, {"main", Upload(main, {2, 2})}, {"upper", 1}, {"rhs", rhs}});
  };
  EXPECT_EQ(run({2, 3, 2, 3}).reason, Reason::kCompleted);
  for (const Vector& main : {Vector{2, 1e-20, 2, 1}, {2, 0, 2, 1}, {2, 49, 2, 1 / 49.0 + 1e-17}}) {
    ExpectAborted(run(main), "singular, or needs pivoting");
    EXPECT_THAT(Get<uint8_t>("failed"), ElementsAre(0, 1));
  }
  EXPECT_EQ(run({2, 3, 2, 3}, kInfinity).reason, Reason::kNonFinite);
}

TEST_F(HardExamplesTest, CellsLosesNoParticleJustPastTheLastCell) {
  const auto run = [&](const std::vector<int32_t>& cell) {
    return Run("cells", {{"cell", Upload<int32_t>(cell)}, {"mass", 1}, {"cells", 2}});
  };
  EXPECT_THAT([&] { run({0, 2}); }, Fails(Code::kOutOfRange, "is outside \"total\""));
  EXPECT_TRUE(run({}).ok());
  EXPECT_THAT(Get("total"), ElementsAre(0, 0));
}

TEST_F(HardExamplesTest, LennardJonesSaysWhatWentWrong) {
  const auto run = [&](double apart, int side = 4) {
    return Run("lennard_jones",
               {{"position", Upload({1, 1, 1, 1, 1, 1 + apart}, {2, 3})}, {"side", side}});
  };
  ExpectAborted(run(1, 2), "at least 3");
  ExpectAborted(run(1, 5), "smaller than the cutoff");
  ExpectAborted(run(0.1), "lower dt");
  EXPECT_EQ(run(0).reason, Reason::kNonFinite);
  EXPECT_TRUE(Run("lennard_jones", {{"position", Upload({}, {0, 3})}}).ok());
}

TEST_F(HardExamplesTest, HeronTakesAnyNumberThatHasARoot) {
  if (BackendUnderTest() == "cpu") GTEST_SKIP() << "the CPU back end runs no `kernel` node";
  session_ = SharedDaemon().Open({.kernels = true});
  EXPECT_TRUE(Run("custom", {{"a", Upload({0, 1e-300, 1e300})}}).converged());
  EXPECT_THAT(Get("x"), ElementsAre(0, DoubleNear(1e-150, 1e-163), DoubleNear(1e150, 1e137)));
  ExpectAborted(Run("custom", {{"a", Upload({4, -4})}}), "negative");
  EXPECT_EQ(Run("custom", {{"a", Upload({4, kNan})}}).reason, Reason::kNonFinite);
  EXPECT_TRUE(Run("custom", {{"a", Upload({})}}).converged());
}

}  // namespace
}  // namespace reprise::test
