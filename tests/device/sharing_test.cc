// Sessions that share one GPU, under the rules that the simulated driver enforces.
#include <chrono>
#include <string>
#include <vector>

#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

using ::testing::Each;

constexpr char kCounter[] = R"graph(
  params [{ name: "n" i64: 4 }, { name: "passes" i64: 3 }, { name: "terms" i64: 1 }]
  buffers [{ name: "x" shape: "n" }]
  nodes { loop { max_iterations: "passes" monitors { name: "most" value: "max(x)" }
                 nodes { compute: "x += sum(k % 7 == 0 for k in range(terms))" } } })graph";

class SharingTest : public WatchedDaemonTest {
 protected:
  Executable Counter(const Arguments& arguments = {}, LoopMode mode = LoopMode::kWhile) const {
    return daemon_->Open().Load(kCounter).Instantiate(arguments, mode);
  }
};

TEST_F(SharingTest, GridsThatDoNotFitTogetherTakeTurns) {
  Start();
  std::vector<Executable> counters;
  std::vector<BackgroundReplay> replays;
  counters.reserve(3);
  replays.reserve(3);
  for (int k = 0; k < 3; ++k)
    counters.push_back(Counter({{"n", 2000}, {"passes", 200}}, LoopMode::kResident));
  for (const Executable& counter : counters) replays.push_back(counter.Start());
  for (BackgroundReplay& replay : replays) EXPECT_EQ(replay.Await().iterations, 200);
  for (const Executable& counter : counters) EXPECT_THAT(Read(counter, "x"), Each(200));
  EXPECT_EQ(Driver().most_blocks, 2);
}

TEST_F(SharingTest, AGridThatWaitsItsTurnKeepsItsTimeLimit) {
  Start({"--slice", "1h"});
  const Executable endless = Counter({{"n", 2000}, {"terms", kEndless}}, LoopMode::kResident);
  const Executable waiting = Counter({{"n", 2000}}, LoopMode::kResident);
  const int64_t launches = Driver().launches;
  BackgroundReplay replay = endless.Start();
  ASSERT_TRUE(Eventually([&] { return Driver().launches > launches; }));
  const Result result = waiting.Replay({.timeout = std::chrono::milliseconds(100)});
  EXPECT_EQ(result.reason, Reason::kTimedOut);
  EXPECT_FALSE(result.interrupted);
  replay.Cancel();
  replay.Await();
  EXPECT_EQ(waiting.Replay().iterations, 3);
}

TEST_F(SharingTest, NoSessionAndNoStopWordWaitsBehindAnEndlessPass) {
  Start();
  const Executable endless = Counter({{"terms", kEndless}});
  std::vector<Executable> others;
  others.reserve(40);
  for (int k = 0; k < 40; ++k) others.push_back(Counter());
  const int64_t launches = Driver().launches;
  BackgroundReplay replay = endless.Start();
  ASSERT_TRUE(Eventually([&] { return Driver().launches > launches; }));
  for (const Executable& other : others) EXPECT_EQ(other.Replay().iterations, 3);
  replay.Cancel();
  EXPECT_TRUE(replay.Await().interrupted);
}

TEST_F(SharingTest, TheFirstSortLoadsItsKernelsBetweenSlices) {
  Start();
  BackgroundReplay replay = Counter({{"passes", kEndless}}).Start();
  ASSERT_TRUE(daemon_->Runs(1));
  const Graph sort = daemon_->Open().Load(
      R"(buffers { name: "x" shape: "n" } nodes { sort { keys { buffer: "x" } } })");
  for (const int n : {10, 10'000}) EXPECT_TRUE(sort.Instantiate({{"n", n}}).Replay().ok());
  EXPECT_EQ(Driver().stalled_calls, 0);
}

TEST_F(SharingTest, ASliceIsWaitedForOnceAndWithoutSpinning) {
  Start({"--slice", "0s"});
  const Executable counter = Counter({{"passes", 20}});
  const sim::Stats before = Driver();
  counter.Replay({.on_progress = [](const Sample&) {}});
  EXPECT_EQ(Driver().launches - before.launches, 21);
  EXPECT_EQ(Driver().waits - before.waits, 21);
  EXPECT_EQ(Driver().spinning_waits, 0);
}

TEST_F(SharingTest, ThePoolKeepsSmallFreesAndGivesLargeOnesBack) {
  constexpr int64_t kMiB = 1 << 20;
  Start();
  const Session session = daemon_->Open();
  const Buffer large = session.Zeros<uint8_t>({200 * kMiB});
  for (int k = 0; k < 5; ++k) session.Zeros<uint8_t>({kMiB}).Destroy();
  session.Synchronize();
  EXPECT_EQ(Driver().unmaps, 0);
  large.Destroy();
  session.Synchronize();
  EXPECT_LE(Driver().pool_bytes, 65 * kMiB);
}

TEST_F(SharingTest, AutoFallsBackToWhileIfTheResidentPlanIsRefused) {
  const ScopedVariable fail("REPRISE_SIM_FAIL", "cuGraphInstantiateWithFlags:1");
  const auto simple = [this](LoopMode mode) {
    return daemon_->Open()
        .Load(R"(buffers { name: "x" shape: "n" }
      nodes { loop { max_iterations: "3" nodes { compute: "x += 1" } } })")
        .Instantiate({{"n", 4}}, mode);
  };
  ::testing::internal::CaptureStderr();
  Start();
  const Executable counter = simple(LoopMode::kAuto);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::ContainsRegex("refused the resident plan.*cuGraphInstantiate"));
  EXPECT_EQ(counter.Replay().loops[0].mode, LoopMode::kWhile);
  EXPECT_THAT(Read(counter, "x"), Each(3));
  EXPECT_EQ(counter.UpdateAndWait({{"n", 5}}).path, UpdatePath::kInPlace);
  EXPECT_EQ(simple(LoopMode::kAuto).Replay().loops[0].mode, LoopMode::kResident);

  Start();
  EXPECT_THAT([&] { simple(LoopMode::kResident); }, Fails(Code::kInternal, "cuGraphInstantiate"));
}

TEST_F(SharingTest, AnExclusiveDeviceHasNoSessionForKernels) {
  const ScopedVariable mode("REPRISE_SIM_MODE", "exclusive");
  Start();
  EXPECT_THAT([&] { daemon_->Open({.kernels = true}); },
              Fails(Code::kFailedPrecondition, "exclusive-process mode"));
  EXPECT_TRUE(Counter().Replay().ok());
}

TEST_F(SharingTest, UnderMpsOnlyAPrivateDaemonHasSessionsForKernels) {
  const ScopedVariable mode("REPRISE_SIM_MODE", "mps");
  Start();
  EXPECT_NO_THROW(daemon_->Open({.kernels = true}));
  const std::string path = daemon_->socket().parent_path() / "shared";  // short enough
  const std::string address = "unix:" + path;
  const Process shared({DaemonPath(), "--listen", address, "--allow-kernels"});
  ASSERT_TRUE(Eventually([&] { return std::filesystem::exists(path); }));
  EXPECT_THAT([&] { Session::Open({.address = address, .kernels = true}); },
              Fails(Code::kFailedPrecondition, "Multi-Process Service"));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace reprise::test
