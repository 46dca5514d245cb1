// When a loop stops, for what reason, and after exactly how many passes.

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Counts its passes. Its test meets NaN from pass `broken` on.
std::string Counting(const std::string& more_fields = "") {
  return R"(
    params [{ name: "goal" i64: 1000 }, { name: "limit" i64: 1000 }, { name: "broken" i64: 1000 },
            { name: "least" i64: 0 }, { name: "cap" i64: 1000 }]
    buffers [{ name: "x" shape: "70" }, { name: "afterwards" }]
    nodes { name: "count" loop {
      nodes { compute: "x += 1" }
      until: "min(x) + 0 * sqrt(broken - 1 - x[0]) >= goal"
      abort_if: "x[69] >= limit"
      min_iterations: "least"
      max_iterations: "cap" )" +
         more_fields + R"graph( } }
    nodes { compute: "afterwards = 1 + converged(count)" })graph";
}

class LoopTest : public SessionTest {
 protected:
  void ExpectStop(const Arguments& arguments, Reason reason, int passes) const {
    SCOPED_TRACE(std::string(Name(reason)) + " after " + std::to_string(passes));
    const Executable program = Instantiate(Counting(), arguments);
    const Result result = program.Replay();
    EXPECT_EQ(result.reason, reason);
    EXPECT_EQ(result.iterations, passes);
    EXPECT_EQ(result.loop("count").reason, reason);
    EXPECT_EQ(result.loop("count").total_iterations, passes);
    EXPECT_EQ(result.stopped_in, result.converged() ? "" : "count");
    EXPECT_EQ(Read(program, "x"), std::vector<double>(70, passes));
    EXPECT_THAT(Read(program, "afterwards"), ElementsAre(result.converged() ? 2 : 0));
  }
};

// Bodies are unrolled up to 8 times, so this stops in every copy, over two rounds.
TEST_F(LoopTest, CountsAreExactForEveryReason) {
  for (int passes = 0; passes <= 17; ++passes) {
    ExpectStop({{"goal", passes}}, Reason::kConverged, passes);
    ExpectStop({{"goal", passes}, {"cap", passes}}, Reason::kConverged, passes);
    ExpectStop({{"goal", passes + 1}, {"cap", passes}}, Reason::kMaxIterations, passes);
    ExpectStop({{"limit", passes}}, Reason::kAborted, passes);
    ExpectStop({{"broken", passes}}, Reason::kNonFinite, passes);
  }
}

TEST_F(LoopTest, TheFirstReasonThatHoldsWins) {
  ExpectStop({{"broken", 3}, {"goal", 3}, {"limit", 3}, {"cap", 3}}, Reason::kNonFinite, 3);
  ExpectStop({{"goal", 3}, {"limit", 3}, {"cap", 3}}, Reason::kConverged, 3);
  ExpectStop({{"limit", 3}, {"cap", 3}}, Reason::kAborted, 3);
}

TEST_F(LoopTest, NothingIsCheckedBeforeMinIterations) {
  ExpectStop({{"least", 9}, {"goal", 0}}, Reason::kConverged, 9);
  ExpectStop({{"least", 9}, {"goal", 11}}, Reason::kConverged, 11);
  ExpectStop({{"least", 9}, {"limit", 1}}, Reason::kAborted, 9);
  ExpectStop({{"least", 9}, {"broken", 1}}, Reason::kNonFinite, 9);
  ExpectStop({{"least", 9}, {"cap", 9}}, Reason::kMaxIterations, 9);
}

TEST_F(LoopTest, MayFailLeavesTheFailureToTheGraph) {
  const Graph graph = Load(Counting("may_fail: true"));
  const auto expect = [&](const char* parameter, Reason reason) {
    const Executable program = Instantiate(graph, {{parameter, 5}});
    const Result result = program.Replay();
    const bool converged = reason == Reason::kConverged;
    EXPECT_EQ(result.reason, converged ? reason : Reason::kCompleted) << parameter;
    EXPECT_THAT(result.stopped_in, IsEmpty());
    EXPECT_EQ(result.loop("count").reason, reason);
    EXPECT_EQ(result.iterations, 5);
    EXPECT_THAT(Read(program, "afterwards"), ElementsAre(converged ? 2 : 1)) << parameter;
  };
  expect("goal", Reason::kConverged);
  expect("cap", Reason::kMaxIterations);
  expect("limit", Reason::kAborted);
  expect("broken", Reason::kNonFinite);
}

TEST_F(LoopTest, OnlyComparisonsThatAreEvaluatedMakeALoopNonFinite) {
  struct Case {
    std::string test;
    Reason with_one, with_infinity, with_nan;  // as p, and as one element of x
  };
  constexpr Reason kYes = Reason::kConverged;
  constexpr Reason kNo = Reason::kMaxIterations;
  constexpr Reason kBad = Reason::kNonFinite;
  const std::vector<Case> cases = {
      {"until: '0 < p'", kYes, kYes, kBad},
      {"until: '0 < 2 * p'", kYes, kBad, kBad},
      {"until: 'max(x > 5)'", kNo, kBad, kBad},
      {"until: 'max(x[k] > 5 for k in range(200))'", kNo, kNo, kNo},
      {"until: 'iteration == 0 or max(x > 5)'", kYes, kYes, kYes},
      {"until: 'not isfinite(sum(x))'", kNo, kYes, kYes},
      {"abort_if: 'x[250] < 0'", Reason::kCompleted, kBad, kBad},
      {"until: 'iteration > 0' monitors { name: 'm' value: 'x[250] < 0' }", kNo, kNo, kNo},
  };
  std::string description = "params { name: 'p' f64: 0 } buffers { name: 'x' shape: 'n' }";
  for (const Case& each : cases)
    description += "nodes { loop { max_iterations: '0' may_fail: true " + each.test + " } }";
  const auto expect = [&](double value, Reason Case::* reason) {
    std::vector<double> x(300);
    x[250] = value;
    const Result result = Instantiate(description, {{"p", value}, {"x", Upload(x)}}).Replay();
    ASSERT_EQ(result.loops.size(), cases.size());
    for (size_t k = 0; k < cases.size(); ++k)
      EXPECT_EQ(result.loops[k].reason, cases[k].*reason) << cases[k].test << " with " << value;
  };
  expect(1, &Case::with_one);
  expect(kInfinity, &Case::with_infinity);
  expect(kNan, &Case::with_nan);
}

TEST_F(LoopTest, BoundsAreReadOnceAndTheLastTopLevelLoopIsReported) {
  const Executable program = Instantiate(R"(
    buffers [{ name: "cap" type: I64 }, { name: "total" }]
    nodes { name: "first" loop {
      nodes { compute: "total += iteration; latest = total" }
      min_iterations: "1" until: "latest >= 6" max_iterations: "100" } }
    nodes { name: "second" loop {
      nodes { compute: "cap += 1; total += latest" }
      max_iterations: "cap" monitors { name: "total" value: "total" } } })",
                                         {{"cap", 3}});
  const Result result = program.Replay();
  EXPECT_EQ(result.reason, Reason::kConverged);
  EXPECT_EQ(result.loop("first").iterations, 4);
  EXPECT_EQ(result.loop("second").reason, Reason::kCompleted);
  EXPECT_EQ(result.iterations, 3);
  EXPECT_EQ(result.monitor("total"), 24);
  EXPECT_THAT(Read<int64_t>(program, "cap"), ElementsAre(6));
  if (LoopModeUnderTest() != LoopMode::kAuto) {
    EXPECT_EQ(result.loop("first").mode, LoopModeUnderTest());
  }
}

TEST_F(LoopTest, CgConvergesExactlyAtTheCapAndNotOneShort) {
  const Executable cg =
      Instantiate(LoadExample("cg.txtpb"), {{"A", session_.Upload(Poisson2d(9))}, {"b", 1}});
  const int64_t needed = cg.Replay().iterations;
  ASSERT_GT(needed, 8);
  for (const int64_t cap : {needed, needed - 1}) {
    cg.Update({{"x", 0}, {"max_iterations", cap}});
    const Result result = cg.Replay();
    EXPECT_EQ(result.reason, cap == needed ? Reason::kConverged : Reason::kMaxIterations);
    EXPECT_EQ(result.iterations, cap);
  }
}

TEST_F(LoopTest, SlicesAndEarlierUpdatesLeaveTheBitsAlone) {
  const auto solver = [&](int side) {
    return Instantiate(LoadExample("cg.txtpb"),
                       {{"A", session_.Upload(Poisson2d(side))}, {"b", 1}});
  };
  const Executable fresh = solver(19);
  ASSERT_TRUE(fresh.Replay().converged());

  const Daemon daemon({"--slice", "0s"});
  session_ = daemon.Open();
  const Executable used = solver(5);
  used.Replay();
  used.Update({{"A", session_.Upload(Poisson2d(19))}});
  ASSERT_TRUE(used.Replay().converged());
  EXPECT_EQ(Read(used, "x"), Read(fresh, "x"));
}

}  // namespace
}  // namespace reprise::test
