// `resident` mode, in one block and in a grid.

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Pointwise;

class ResidentTest : public SessionTest {
 protected:
  // One that needs a grid.
  static int64_t LargeSide() { return BackendUnderTest() == "cuda" ? 150 : 33; }
};

TEST_F(ResidentTest, CgGivesTheSameBitsHoweverItIsSlicedAndTheAnswerOfHostMode) {
  const Daemon pausing({"--slice", "0s"});
  for (const int64_t side : {int64_t{5}, LargeSide()}) {
    const Matrix a = Poisson2d(side);
    const auto solve = [&](const Session& session, LoopMode mode) {
      const Executable cg = session.LoadFile(ExamplePath("cg.txtpb"))
                                .Instantiate({{"A", session.Upload(a)}, {"b", 1}}, mode);
      std::vector<double> residuals;
      const Result result = cg.Replay({.on_progress = [&](const Sample& sample) {
        residuals.push_back(sample.monitors[0].value);
      }});
      EXPECT_TRUE(result.converged());
      EXPECT_EQ(result.loops[0].mode, mode);
      EXPECT_EQ(residuals.size(), result.iterations + 1);
      return Read(cg, "x");
    };
    const std::vector<double> x = solve(session_, LoopMode::kResident);
    EXPECT_LT(RelativeResidual(a, x, std::vector<double>(a.rows, 1)), 2e-8);
    EXPECT_EQ(solve(pausing.Open(), LoopMode::kResident), x);
    EXPECT_THAT(solve(session_, LoopMode::kHost), Pointwise(DoubleNear(1e-7 * side * side), x));
  }
}

TEST_F(ResidentTest, AGridRunsCgInTwoBarriersAndKeepsTheMatrix) {
  const nlohmann::json plan = nlohmann::json::parse(
      LoadExample("cg.txtpb")
          .Explain({{"A", session_.Upload(Poisson2d(LargeSide()))}}, LoopMode::kResident)
          .json);
  const bool gpu = DaemonBackend() == "cuda";
  ASSERT_EQ(plan["regions"].size(), 1);
  EXPECT_EQ(plan["regions"][0].value("blocks", 1) > 1, gpu);
  EXPECT_EQ(plan["loops"][0]["kernels"], 1);
  EXPECT_EQ(plan["loops"][0]["barriers"], gpu ? 2 : 3);
  EXPECT_EQ(plan["loops"][0]["kept"].size(), gpu ? 3 : 0);
}

TEST_F(ResidentTest, WhatOneThreadMeetsStopsAllOfThemInThatPass) {
  const int64_t n = LargeSide() * LargeSide();
  const Executable graph = Load(R"graph(
    params [{ name: "n" i64: 1 }, { name: "bad_index" i64: -1 }, { name: "bad_value" i64: -1 }]
    buffers [{ name: "x" shape: "n" }, { name: "passes" type: I64 }]
    nodes { compute: "passes = 0" }
    nodes { loop {
      nodes { compute: "passes += 1; x[i] = x[i + (iteration == bad_index)] * 0 + 1 / (iteration != bad_value or i < n - 1)" }
      until: "max(x > 2) > 0"
      max_iterations: "9"
      min_iterations: "1"
      may_fail: true
    } }
    nodes { compute: "x = 0" }
    nodes { loop { nodes { compute: "x += 1" } until: "min(x) >= 2" max_iterations: "9" } })graph")
                               .Instantiate({{"n", n}}, LoopMode::kResident);
  const auto reasons = [&] {
    const Result result = graph.Replay();
    return std::vector{result.loops[0].reason, result.loops[1].reason};
  };
  graph.Update({{"bad_value", 3}});
  EXPECT_THAT(reasons(), ElementsAre(Reason::kNonFinite, Reason::kConverged));
  EXPECT_THAT(Read<int64_t>(graph, "passes"), ElementsAre(4));
  graph.Update({{"bad_value", -1}, {"bad_index", 5}});
  EXPECT_THAT(reasons, Fails(Code::kOutOfRange, "index " + std::to_string(n)));
  graph.Update({{"bad_index", -1}});
  EXPECT_THAT(reasons(), ElementsAre(Reason::kMaxIterations, Reason::kConverged));
  EXPECT_THAT(Read(graph, "x"), Each(2));
}

TEST_F(ResidentTest, ASortAfterALoopSeesTheMapThatEndedItsLastPass) {
  const Graph graph = Load(R"graph(
    buffers [{ name: "A" shape: ["n", "n"] sparse: true }, { name: "sorted" shape: "n" }]
    nodes { compute: "sorted[i] = cos(i); r = sorted; p = r; rr = dot(r, r)" }
    nodes { loop { max_iterations: "3"
      nodes { compute: "q = A @ p; r -= rr / dot(p, q) * q; next = dot(r, r); p = r + next / rr * p; rr = next" } } }
    nodes { sort { keys { buffer: "p" } } }
    nodes { compute: "sorted = p" })graph");
  const auto run = [&](LoopMode mode) {
    const Executable executable =
        graph.Instantiate({{"A", session_.Upload(Poisson2d(LargeSide()))}}, mode);
    executable.Replay();
    return Read(executable, "sorted");
  };
  EXPECT_THAT(run(LoopMode::kResident), Pointwise(DoubleNear(1e-9), run(LoopMode::kHost)));
}

TEST_F(ResidentTest, ALoopDoesNotTakeSharedMemoryThatTheLastOneStillReads) {
  const Executable executable =
      Load(R"graph(
    buffers [{ name: "w" shape: "n" }, { name: "f" shape: "n" type: F32 }, { name: "H" shape: ["n", "2"] }]
    nodes { loop { max_iterations: "2" nodes { compute: "s = sum(w); H[i, iteration] = s * w[i]" } } }
    nodes { loop { max_iterations: "2" nodes { compute: "f += 1" } } })graph")
          .Instantiate({{"n", 500}, {"w", 1}, {"f", 7}}, LoopMode::kResident);
  executable.Replay();
  EXPECT_THAT(Read(executable, "H"), ::testing::Each(500));
}

TEST_F(ResidentTest, AnIndexIntoWhatIsComputedAgainIsStillChecked) {
  const int64_t n = LargeSide() * LargeSide();
  const Graph graph = Load(R"graph(
    buffers [{ name: "t" shape: "n" }, { name: "y" shape: "n" }]
    nodes { loop { max_iterations: "2" nodes { compute: "t = f64(iteration); y[i] += t[i + 1]" } } })graph");
  EXPECT_THAT([&] { graph.Instantiate({{"n", n}}, LoopMode::kResident).Replay(); },
              Fails(Code::kOutOfRange, "index " + std::to_string(n)));
}

TEST_F(ResidentTest, ALoopAroundASortIsNotResidentButThoseInsideItAre) {
  const Graph graph = Load(R"graph(
    buffers { name: "x" shape: "3" }
    nodes { name: "outer" loop {
      max_iterations: "2"
      nodes { name: "inner" loop { max_iterations: "3" nodes { compute: "x[i] = x[i] - i" } } }
      nodes { sort { keys { buffer: "x" } } }
    } })graph");
  EXPECT_THAT([&] { graph.Instantiate({}, LoopMode::kResident); },
              Fails(Code::kInvalidArgument, "loop \"outer\" cannot be `resident`"));
  const Executable sorting = graph.Instantiate();
  const Result result = sorting.Replay();
  EXPECT_EQ(result.loops[0].mode, DaemonBackend() == "cuda" ? LoopMode::kWhile : LoopMode::kHost);
  EXPECT_EQ(result.loops[1].mode, LoopMode::kResident);
  EXPECT_EQ(result.loops[1].total_iterations, 6);
  EXPECT_THAT(Read(sorting, "x"), Each(-6));
}

TEST_F(ResidentTest, GrowingFromOneBlockToAGridRebuildsWithTheCause) {
  const Executable counting = Load(R"graph(
    params { name: "n" i64: 3 }
    buffers [{ name: "x" shape: "n" }, { name: "total" }]
    nodes { loop { max_iterations: "2" nodes { compute: "x += 1; total = sum(x)" } } })graph")
                                  .Instantiate({}, LoopMode::kResident);
  EXPECT_EQ(
      counting.UpdateAndWait({{"n", 70000}}).cause,
      DaemonBackend() == "cuda" ? "a resident kernel changed between one block and a grid" : "");
  counting.Replay();
  EXPECT_THAT(Read(counting, "total"), ElementsAre(140000));
}

TEST_F(ResidentTest, AParameterThatIsNoExtentNeverChangesTheChoice) {
  const Executable sums = Load(R"graph(
    params { name: "terms" i64: 3 }
    buffers { name: "total" type: I64 }
    nodes { loop { max_iterations: "2" nodes { compute: "total = sum(k for k in range(terms))" } } })graph")
                              .Instantiate();
  const LoopMode mode = sums.Replay().loops[0].mode;
  const int64_t compilations = SharedDaemon().Status().compilations;
  sums.Update({{"terms", 100000}});
  const Result result = sums.Replay();
  EXPECT_EQ(result.loops[0].mode, mode);
  EXPECT_EQ(result.instantiations, 1);
  EXPECT_EQ(SharedDaemon().Status().compilations, compilations);
  EXPECT_THAT(Read<int64_t>(sums, "total"), ElementsAre(4999950000));
}

}  // namespace
}  // namespace reprise::test
