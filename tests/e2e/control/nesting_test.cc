// Loops and branches inside one another, run in one piece and with a time slice at every check.

#include <cstdint>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

// The parameter is the daemon's --slice.
class NestingTest : public SessionTest, public ::testing::WithParamInterface<const char*> {
 protected:
  NestingTest() { session_ = daemon_.Open(); }

  const Daemon daemon_{{"--slice", GetParam()}};
};

INSTANTIATE_TEST_SUITE_P(TimeSlices, NestingTest, ::testing::Values("1h", "0s"),
                         [](const auto& slice) { return std::string("Of") + slice.param; });

TEST_P(NestingTest, AnInnerCapOfTheOuterIterationRunsTheTriangle) {
  const Executable program = Instantiate(R"(
    buffers { name: "passes" shape: "11" }
    nodes { name: "outer" loop {
      max_iterations: "11"
      nodes { compute: "row = iteration" }
      nodes { name: "inner" loop {
        max_iterations: "iteration"
        nodes { compute: "passes[row] += 1" } } } } })");
  const Result result = program.Replay();
  EXPECT_THAT(Read(program, "passes"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
  EXPECT_EQ(result.reason, Reason::kCompleted);
  EXPECT_EQ(result.iterations, 11);
  ASSERT_EQ(result.loops.size(), 2);
  EXPECT_EQ(result.loops[0].name, "outer");
  EXPECT_EQ(result.loop("inner").iterations, 10);
  EXPECT_EQ(result.loop("inner").total_iterations, 55);
  EXPECT_EQ(program.Replay().loop("inner").total_iterations, 55);
}

// Each node appends its own digit to a hash, so one that is skipped or repeated shows.
constexpr char kTrace[] = R"(
  params { name: "fatal" i64: -1 }
  buffers { name: "trace" shape: "40" type: U64 }
  nodes { compute: "trace = trace * 31 + 1" }
  nodes { name: "a" loop {
    max_iterations: "5"
    nodes { compute: "trace = trace * 31 + 2; step = iteration" }
    nodes { branch {
      condition: "iteration % 2 == 0"
      then_nodes { name: "b" loop {
        max_iterations: "2"
        nodes { name: "c" loop {
          max_iterations: "6"
          abort_if: "step == fatal and iteration == 3"
          nodes { compute: "trace = trace * 31 + 3" }
          monitors { name: "step" value: "step" every: 6 } } }
        nodes { compute: "trace = trace * 31 + 4" } } }
      else_nodes { name: "d" loop {
        max_iterations: "3"
        nodes { branch { condition: "iteration != 1"
                         then_nodes { compute: "trace = trace * 31 + 5" } } } } } } }
    nodes { compute: "trace = trace * 31 + 6" } } }
  nodes { compute: "trace = trace * 31 + 7" })";

std::vector<uint64_t> Trace(const std::string& digits) {
  uint64_t hash = 0;
  for (const char digit : digits) hash = hash * 31 + (digit - '0');
  return std::vector<uint64_t>(40, hash);
}

const std::string kEvenPass = "2333333433333346";
const std::string kOddPass = "2556";

TEST_P(NestingTest, EveryNodeRunsInOrderAtEveryDepth) {
  const Executable program = Instantiate(kTrace);
  std::vector<std::vector<int64_t>> places;
  const Result result = program.Replay({.on_progress = [&](const Sample& sample) {
    EXPECT_EQ(sample.loop, "c");
    EXPECT_EQ(sample.monitor("step"), sample.outer_iterations.at(0));
    places.push_back(sample.outer_iterations);
    places.back().push_back(sample.iteration);
  }});
  EXPECT_EQ(Read<uint64_t>(program, "trace"),
            Trace("1" + kEvenPass + kOddPass + kEvenPass + kOddPass + kEvenPass + "7"));
  EXPECT_EQ(result.loop("c").total_iterations, 36);
  EXPECT_EQ(result.loop("d").total_iterations, 6);
  std::vector<std::vector<int64_t>> expected;
  for (const int64_t a : {0, 2, 4})
    expected.insert(expected.end(), {{a, 0, 0}, {a, 0, 6}, {a, 1, 0}, {a, 1, 6}});
  EXPECT_EQ(places, expected);
}

TEST_P(NestingTest, AnInnerFailureEndsTheWholeReplayThere) {
  const Executable program = Instantiate(kTrace, {{"fatal", 2}});
  const Result result = program.Replay();
  EXPECT_EQ(result.reason, Reason::kAborted);
  EXPECT_EQ(result.stopped_in, "c");
  EXPECT_EQ(result.loop("c").iterations, 3);
  EXPECT_EQ(result.loop("a").reason, Reason::kUnfinished);
  EXPECT_EQ(result.iterations, 2);
  EXPECT_EQ(Read<uint64_t>(program, "trace"), Trace("1" + kEvenPass + kOddPass + "2333"));
}

TEST_P(NestingTest, TheGraphHalvesAStepThatFailed) {
  const Executable program = Instantiate(R"graph(
    buffers [{ name: "time" }, { name: "dt" }, { name: "seen" shape: "8" type: U8 }]
    nodes { name: "march" loop {
      until: "time >= 1"
      max_iterations: "8"
      nodes { compute: "seen[iteration] = converged(attempt)" }
      nodes { name: "attempt" loop {
        may_fail: true
        until: "iteration >= 8 * dt"
        max_iterations: "2" } }
      nodes { branch {
        condition: "converged(attempt)"
        then_nodes { compute: "advance = dt" }
        else_nodes { compute: "advance = 0; dt /= 2" } } }
      nodes { compute: "time += advance" } } })graph",
                                         {{"dt", 1}});
  for (int replay = 0; replay < 2; ++replay) {
    const Result result = program.Replay();
    EXPECT_EQ(result.reason, Reason::kConverged);
    EXPECT_EQ(result.iterations, 6);
    EXPECT_EQ(result.loop("attempt").total_iterations, 12);
    EXPECT_THAT(Read(program, "dt"), ElementsAre(0.25));
    EXPECT_THAT(Read<uint8_t>(program, "seen"), ElementsAre(0, 0, 0, 1, 1, 1, 0, 0));
    program.Update({{"time", 0}, {"dt", 1}});
  }
}

TEST_P(NestingTest, MonitorsAreSampledEveryNthCheckAndAtTheLast) {
  const Executable program = Instantiate(R"(
    params { name: "passes" i64: 0 }
    nodes { loop {
      max_iterations: "passes"
      monitors { name: "three" value: "iteration" every: 3 }
      monitors { name: "four" value: "-iteration" every: 4 } } })");
  const auto samples = [&](int passes) {
    program.Update({{"passes", passes}});
    std::string text;
    const Result result = program.Replay({.on_progress = [&](const Sample& sample) {
      for (const Monitor& monitor : sample.monitors)
        text += monitor.name + "=" + std::to_string(static_cast<int>(monitor.value)) + " ";
    }});
    EXPECT_EQ(result.monitor("four"), -passes);
    return text;
  };
  EXPECT_EQ(samples(0), "three=0 four=0 ");
  EXPECT_EQ(samples(6), "three=0 four=0 three=3 four=-4 three=6 four=-6 ");
  EXPECT_EQ(samples(7), "three=0 four=0 three=3 four=-4 three=6 three=7 four=-7 ");
}

}  // namespace
}  // namespace reprise::test
