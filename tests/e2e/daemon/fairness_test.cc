// One client's endless work does not hold up another's.

#include <chrono>
#include <cstdint>
#include <vector>

#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

using ::testing::Each;

constexpr char kNested[] = R"(
  params [{ name: "rounds" i64: 1 }, { name: "passes" i64: 1 }]
  buffers { name: "x" shape: "n" }
  nodes { loop { max_iterations: "rounds"
    nodes { loop { max_iterations: "passes" nodes { compute: "x += 1" } } } } })";

// One pass of one thread, which leaves the rest of the device free.
constexpr char kOnePass[] = R"graph(
  params { name: "steps" i64: 1 }
  buffers { name: "y" shape: "1" }
  nodes { compute: "for p in prange(0, 1):\n  for k in range(steps):\n    y[p] = sin(y[p] + 1)" }
  )graph";

class FairnessTest : public WatchedDaemonTest {
 protected:
  FairnessTest() { Start(); }

  void StartEndless(const char* description, const Arguments& arguments) {
    const Graph graph = daemon_->Open().Load(description);
    programs_.push_back(graph.Instantiate(arguments, LoopModeUnderTest()));
    endless_.push_back(programs_.back().Start());
    ASSERT_TRUE(daemon_->Runs(std::ssize(endless_)));
  }

  void StopEndless() {
    for (const BackgroundReplay& replay : endless_) {
      EXPECT_FALSE(replay.WaitFor(std::chrono::seconds(0)));
      replay.Cancel();
      EXPECT_EQ(replay.Await().reason, Reason::kCancelled);
    }
  }

  // Each is a whole session, with buffers and an executable that come and go.
  void RunVisitors(int count) const {
    for (int passes = 1; passes <= count; ++passes) {
      const Session session = daemon_->Open();
      const Executable program = session.Load(kNested).Instantiate(
          {{"x", session.Zeros<double>({8})}, {"passes", passes}}, LoopModeUnderTest());
      program.Replay();
      EXPECT_THAT(Read(program, "x"), Each(passes));
      program.Destroy();
      session.Synchronize();
    }
  }

  std::vector<Executable> programs_;
  std::vector<BackgroundReplay> endless_;
};

TEST_F(FairnessTest, CallsThatWaitAreMadeBetweenTheSlicesOfEndlessLoops) {
  StartEndless(kNested, {{"n", 5000}, {"rounds", kEndless}});
  StartEndless(kNested, {{"n", 5000}, {"passes", kEndless}});
  StartEndless(kNested, {{"n", 1}, {"rounds", kEndless}, {"passes", 3}});
  const sim::Stats before = Driver();
  RunVisitors(10);
  EXPECT_TRUE(Eventually([&] { return Driver().executables == before.executables; }));
  EXPECT_TRUE(daemon_->Open().Load(kOnePass).Instantiate({}, LoopModeUnderTest()).Replay().ok());
  const sim::Stats after = Driver();
  EXPECT_EQ(after.stalled_calls, 0);
  EXPECT_EQ(after.waiting_calls > before.waiting_calls + 10, Simulated());
  StopEndless();
}

// No time slice ends here, so a visitor that waited for the device even once would never be done.
TEST_F(FairnessTest, ACachedGraphWaitsForNothingBesideOneEndlessPass) {
  RunVisitors(1);
  const int64_t launches = Driver().launches;
  StartEndless(kOnePass, {{"steps", kEndless}});
  ASSERT_TRUE(Eventually([&] { return !Simulated() || Driver().launches > launches; }));
  RunVisitors(10);
  StopEndless();
  endless_.clear();
  programs_.clear();
  EXPECT_TRUE(Eventually([&] { return Driver().executables == 0; }));
  EXPECT_EQ(Driver().stalled_calls, 0);
}

}  // namespace
}  // namespace reprise::test
