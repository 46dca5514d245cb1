// Stopping a replay from outside, and watching it.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using std::chrono::milliseconds;
using ::testing::Each;
using ::testing::ElementsAre;

// Between two passes of "inner", x and y are both the number of its passes so far.
constexpr char kNested[] = R"(
  params [{ name: "rounds" i64: 1 }, { name: "passes" i64: 1 }]
  buffers [{ name: "x" shape: "64" }, { name: "y" shape: "64" }, { name: "finished" }]
  nodes { name: "outer" loop {
    max_iterations: "rounds"
    nodes { name: "inner" loop {
      max_iterations: "passes"
      nodes { compute: "x += 1; y = sum(x) / 64" }
      monitors { name: "count" value: "y[0]" every: 7 } } } } }
  nodes { compute: "finished = 1" })";

// One pass that is as long as its parameters say: in a whole reduction, or within each element.
constexpr char kHugePass[] = R"graph(
  params [{ name: "whole" i64: 3 }, { name: "each" i64: 3 }]
  buffers [{ name: "total" }, { name: "y" shape: "100" }]
  nodes { compute: "total = sum(sqrt(f64(k) * k) for k in range(whole))" }
  nodes { name: "repeat" loop {
    max_iterations: "2"
    nodes { compute: "y[i] = sum(max(j for j in range(k + 1)) for k in range(i, each))" }
  } })graph";

// Samples are wide, so that few of them fill every queue on the way.
std::string Chatty() {
  std::string text = "params { name: 'passes' i64: 0 } nodes { loop { max_iterations: 'passes' ";
  for (int k = 0; k < 64; ++k)
    text += "monitors { name: 'm" + std::to_string(k) + "' value: 'iteration' }";
  return text + "} }";
}

class ControlTest : public SessionTest {
 protected:
  static void ExpectStoppedBetweenPasses(const Executable& program, const Result& result) {
    EXPECT_FALSE(result.interrupted);
    EXPECT_THAT(Read(program, "finished"), ElementsAre(0));
    // A time limit may be over before anything has run.
    const int64_t passes = result.loops.size() < 2 ? 0 : result.loop("inner").total_iterations;
    EXPECT_THAT(Read(program, "x"), Each(passes));
    EXPECT_THAT(Read(program, "y"), Each(passes));
  }

  static void ExpectRunsAgain(const Executable& huge) {
    huge.Update({{"whole", 5}, {"each", 2}});
    const Result result = huge.Replay();
    EXPECT_EQ(result.reason, Reason::kCompleted);
    EXPECT_FALSE(result.interrupted);
    EXPECT_THAT(Read(huge, "total"), ElementsAre(10));
    EXPECT_EQ(Read(huge, "y")[0], 1);
  }
};

TEST_F(ControlTest, ACancelComesBetweenTwoOutermostPasses) {
  const Executable program = Instantiate(kNested, {{"rounds", kEndless}, {"passes", 30}});
  Sample last;
  const Result result = program.Replay({.on_progress = [&](const Sample& sample) {
    if (last.iteration == 0 && sample.iteration > 0) session_.Cancel();
    last = sample;
  }});
  EXPECT_EQ(result.reason, Reason::kCancelled);
  EXPECT_EQ(result.stopped_in, "outer");
  EXPECT_EQ(result.loop("outer").reason, Reason::kCancelled);
  EXPECT_EQ(result.loop("inner").reason, Reason::kCompleted);
  EXPECT_EQ(result.loop("inner").total_iterations, 30 * result.iterations);
  ExpectStoppedBetweenPasses(program, result);

  // The next replay starts from the top.
  program.Update({{"rounds", 1}, {"passes", 3}, {"x", 0}});
  EXPECT_EQ(program.Replay().reason, Reason::kCompleted);
  EXPECT_THAT(Read(program, "y"), Each(3));
}

TEST_F(ControlTest, ATimeLimitWaitsForTheOutermostPass) {
  for (const int64_t passes : {30, 3, 0}) {
    const Executable program = Instantiate(kNested, {{"rounds", kEndless}, {"passes", passes}});
    const Result result = program.Replay({.timeout = milliseconds(30)});
    EXPECT_EQ(result.reason, Reason::kTimedOut);
    ExpectStoppedBetweenPasses(program, result);
    EXPECT_THAT(Read(program, "x"), Each(passes * result.iterations));
  }
}

TEST_F(ControlTest, AnOutermostPassThatDoesNotEndIsInterrupted) {
  const Executable program = Instantiate(kNested, {{"passes", kEndless}});
  EXPECT_TRUE(TimeLimitCutsShort(program));
  program.Update({{"passes", 3}, {"x", 0}});
  EXPECT_FALSE(program.Replay().interrupted);
  EXPECT_THAT(Read(program, "y"), Each(3));
}

TEST_F(ControlTest, ATimeLimitIsSeenWhenTheLogAlwaysFillsAtAnInnerLoopsEnd) {
  const Daemon daemon({"--slice", "1h"});
  session_ = daemon.Open();
  const Executable program = Instantiate(kNested, {{"rounds", kEndless}, {"passes", 0}});
  const Result result = program.Replay({.timeout = milliseconds(30)});
  EXPECT_EQ(result.reason, Reason::kTimedOut);
  ExpectStoppedBetweenPasses(program, result);
}

TEST_F(ControlTest, ACancelWithNothingRunningLeavesTheNextReplayAlone) {
  const Executable program = Instantiate(kNested);
  EXPECT_FALSE(session_.Cancel());
  EXPECT_EQ(program.Replay({.timeout = std::chrono::hours(1)}).reason, Reason::kCompleted);
}

TEST_F(ControlTest, OtherSessionsRunBesideAnEndlessReplay) {
  const BackgroundReplay endless = Instantiate(kNested, {{"rounds", kEndless}}).Start();
  ASSERT_TRUE(Eventually([] { return SharedDaemon().Status().running_replays > 0; }));
  const Session other = SharedDaemon().Open();
  const Executable program = Instantiate(other.Load(kNested), {{"rounds", 4}, {"passes", 5}});
  program.Replay();
  EXPECT_THAT(Read(program, "y"), Each(20));
  EXPECT_FALSE(other.Cancel());
  EXPECT_FALSE(endless.WaitFor(milliseconds(0)));
  endless.Cancel();
  EXPECT_EQ(endless.Await().reason, Reason::kCancelled);
}

TEST_F(ControlTest, ATimeLimitEndsOneHugeReduction) {
  const Executable huge = Instantiate(kHugePass, {{"whole", 1'000'000'000'000'000}});
  EXPECT_TRUE(TimeLimitCutsShort(huge));
  ExpectRunsAgain(huge);
}

TEST_F(ControlTest, ATimeLimitEndsASweepThatIsFarLargerThanItsArrays) {
  const Executable outer = Instantiate(R"graph(
    buffers [{ name: "A" shape: ["n", "1"] }, { name: "B" shape: ["1", "n"] }, { name: "s" }]
    nodes { compute: "s = sum(A @ B)" })graph",
                                       {{"A", 1}, {"B", 2}, {"n", 1'000'000}});
  EXPECT_TRUE(TimeLimitCutsShort(outer));
  outer.Update({{"n", 70}});
  EXPECT_TRUE(outer.Replay().ok());
  EXPECT_THAT(Read(outer, "s"), ElementsAre(2 * 70 * 70));
}

TEST_F(ControlTest, ACancelEndsHugeNestedGeneratorsInALoop) {
  const Executable huge = Instantiate(kHugePass, {{"each", 1'000'000'000'000'000}});
  const BackgroundReplay replay = huge.Start();
  ASSERT_TRUE(Eventually([] { return SharedDaemon().Status().running_replays > 0; }));
  EXPECT_FALSE(replay.WaitFor(milliseconds(200)));
  replay.Cancel();
  const Result result = replay.Await();
  EXPECT_EQ(result.reason, Reason::kCancelled);
  EXPECT_TRUE(result.interrupted);
  ExpectRunsAgain(huge);
}

TEST_F(ControlTest, NoSampleIsLostWhenTheLogOnTheDeviceFillsUp) {
  const Daemon daemon({"--slice", "1h"});
  session_ = daemon.Open();
  int64_t next = 0;
  const Result result =
      Instantiate(Chatty(), {{"passes", 1000}}).Replay({.on_progress = [&](const Sample& sample) {
        EXPECT_EQ(sample.iteration, next);
        EXPECT_EQ(sample.monitor("m63"), next++);
      }});
  EXPECT_EQ(next, 1001);
  EXPECT_EQ(result.dropped_samples, 0);
}

TEST_F(ControlTest, ASlowReaderIsToldWhatItLostAndGetsTheLastSample) {
  constexpr int64_t kPasses = 30000;
  const Daemon daemon;
  session_ = daemon.Open();
  int64_t next = 0;
  int64_t dropped = 0;
  const Executable program = Instantiate(Chatty(), {{"passes", kPasses}});
  const Result result = program.Replay({.on_progress = [&](const Sample& sample) {
    if (next == 0) {
      EXPECT_TRUE(daemon.Runs(0)) << "the replay waits for its reader";
    }
    EXPECT_EQ(sample.iteration, next + sample.dropped);
    next = sample.iteration + 1;
    dropped += sample.dropped;
  }});
  EXPECT_EQ(next, kPasses + 1);
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(result.dropped_samples, dropped);
  EXPECT_EQ(result.monitor("m0"), kPasses);
}

}  // namespace
}  // namespace reprise::test
