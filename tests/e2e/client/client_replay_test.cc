// The client library through a real daemon: progress, and replays in the background.

#include <chrono>
#include <cstdint>
#include <future>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using std::chrono::milliseconds;
using ::testing::Each;
using ::testing::ElementsAre;

// Adds `step` to `total` in each of `passes` passes.
constexpr char kCount[] = R"(
  params { name: "step" f64: 1 }
  params { name: "passes" i64: 1 }
  buffers { name: "total" }
  nodes {
    name: "count"
    loop {
      nodes { compute: "total += step" }
      max_iterations: "passes"
      monitors { name: "total" value: "total" }
    }
  })";

class ClientReplayTest : public SessionTest {
 protected:
  Executable Endless() const { return Instantiate(kCount, {{"passes", kEndless}}); }
};

TEST_F(ClientReplayTest, ATimeStepWritesUpdatesReplaysAndReads) {
  const Matrix matrix = Poisson1d(20);
  std::vector<double> rhs(20);
  std::vector<double> solution(20);
  const Buffer b = session_.Upload(rhs);
  const Buffer x = session_.Zeros<double>({20});
  const Executable cg =
      Instantiate(LoadExample("cg.txtpb"), {{"A", session_.Upload(matrix)}, {"b", b}, {"x", x}});
  for (int step = 0; step < 3; ++step) {
    rhs[step] = 1;
    b.Write(rhs);
    cg.Update({{"rtol", 1e-11}});
    const Result result = cg.Replay({.read = {{x, solution}}});
    ASSERT_TRUE(result.converged()) << result.summary();
    EXPECT_LT(RelativeResidual(matrix, solution, rhs), 1e-10);
    EXPECT_EQ(result.instantiations, 1);
    EXPECT_EQ(result.backend, DaemonBackend());
  }
  rhs[10] = 1;
  b.Write(rhs);
  cg.Update({{"max_iterations", 2}});
  EXPECT_THAT(
      cg.Replay().summary(),
      ::testing::StartsWith("MAX_ITERATIONS in loop \"solve\" after 2 iterations, residual "));
}

TEST_F(ClientReplayTest, ProgressRunsOnTheCallingThread) {
  std::vector<double> totals;
  const auto log = [&, caller = std::this_thread::get_id()](const Sample& sample) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(sample.loop, "count");
    totals.push_back(sample.monitor("total"));
  };
  const Result result = Instantiate(kCount, {{"passes", 3}}).Replay({.on_progress = log});
  EXPECT_THAT(totals, ElementsAre(0, 1, 2, 3));
  EXPECT_TRUE(result.ok());
  EXPECT_FALSE(result.converged());
  EXPECT_EQ(result.loop("count").total_iterations, 3);
  EXPECT_THAT([&] { result.monitor("sum"); }, Fails(Code::kNotFound, "\"sum\""));
}

TEST_F(ClientReplayTest, AnExceptionInProgressCancelsTheReplayAndComesOut) {
  const auto give_up = [](const Sample&) { throw std::domain_error("enough"); };
  EXPECT_THROW(Endless().Replay({.on_progress = give_up}), std::domain_error);
  EXPECT_TRUE(Instantiate(kCount).Replay().ok());
}

TEST_F(ClientReplayTest, ReadsAreFilledWhenTimeRunsOut) {
  const Executable endless = Endless();
  std::vector<double> total = {-1};
  const Result result =
      endless.Replay({.read = {{endless.GetBuffer("total"), total}}, .timeout = milliseconds(20)});
  EXPECT_EQ(result.reason, Reason::kTimedOut);
  EXPECT_EQ(total, Read(endless, "total"));
  EXPECT_THAT([&] { endless.Replay({.timeout = milliseconds(-1)}); }, Fails("timeout is -0.001"));
}

TEST_F(ClientReplayTest, ReplayUntilAsksAfterEachReplay) {
  const Executable count = Instantiate(kCount, {{"step", 5}});
  const Result last = count.ReplayUntil([](const Result& r) { return r.monitor("total") > 12; });
  EXPECT_EQ(last.monitor("total"), 15);
  const auto never = [] { return false; };
  EXPECT_EQ(Endless().ReplayUntil(never, {.timeout = milliseconds(1)}).reason, Reason::kTimedOut);
}

TEST_F(ClientReplayTest, QueuedReplaysSeeTheUpdatesBetweenThem) {
  const Executable count = Instantiate(kCount);
  std::vector<BackgroundReplay> replays;
  for (const double step : {1, 10, 100}) {
    count.Update({{"step", step}});
    replays.push_back(count.Start());
  }
  EXPECT_EQ(replays[2].Await().monitor("total"), 111);
  EXPECT_TRUE(replays[0].WaitFor(milliseconds(0)));
  EXPECT_EQ(replays[0].Await().monitor("total"), 1);
  EXPECT_EQ(replays[1].Await().monitor("total"), 11);
  replays[1].Cancel();
  EXPECT_EQ(replays[1].Await().reason, Reason::kCompleted);
}

// Far more goes each way than gRPC's windows and the daemon's queue hold.
TEST_F(ClientReplayTest, LargeWritesBehindLargeReadsDoNotDeadlock) {
  constexpr int kBytes = 8 << 20;
  const Buffer buffer = session_.Zeros<uint8_t>({kBytes});
  const Executable count = Instantiate(kCount);
  std::vector<std::vector<uint8_t>> seen(32, std::vector<uint8_t>(kBytes));
  std::vector<BackgroundReplay> replays;
  for (std::vector<uint8_t>& target : seen) {
    buffer.Write(std::vector<uint8_t>(kBytes, replays.size() + 1));
    replays.push_back(count.Start({.read = {{buffer, target}}}));
  }
  for (size_t i = 0; i < seen.size(); ++i) {
    replays[i].Await();
    EXPECT_TRUE(seen[i] == std::vector<uint8_t>(kBytes, i + 1)) << "replay " << i;
  }
}

TEST_F(ClientReplayTest, AnotherThreadCancelsWhileOneAwaits) {
  std::promise<void> running;
  bool told = false;
  const auto tell = [&](const Sample&) {
    if (!std::exchange(told, true)) running.set_value();
  };
  const BackgroundReplay replay = Endless().Start({.on_progress = tell});
  const std::jthread canceller([&] {
    running.get_future().wait();
    replay.Cancel();
  });
  EXPECT_EQ(replay.Await().reason, Reason::kCancelled);
}

TEST_F(ClientReplayTest, QueuedReplaysAreCancelledOneByOne) {
  const Executable endless = Endless();
  const Executable once = Instantiate(kCount);
  const BackgroundReplay first = endless.Start();
  const BackgroundReplay second = endless.Start();
  const BackgroundReplay third = once.Start();
  second.Cancel();
  EXPECT_FALSE(first.WaitFor(milliseconds(10)));
  ASSERT_TRUE(Eventually([&] { return session_.Cancel(); }));
  EXPECT_EQ(first.Await().reason, Reason::kCancelled);
  EXPECT_EQ(second.Await().reason, Reason::kCancelled);
  EXPECT_EQ(third.Await().reason, Reason::kCompleted);
}

TEST_F(ClientReplayTest, ACancelMayOvertakeItsReplay) {
  const Executable endless = Endless();
  const Buffer buffer = session_.Zeros<uint8_t>({4 << 20});
  const std::vector<uint8_t> bytes(buffer.size());
  for (int round = 0; round < 20; ++round) {
    buffer.Write(bytes);
    const BackgroundReplay replay = endless.Start();
    replay.Cancel();
    ASSERT_EQ(replay.Await().reason, Reason::kCancelled);
  }
}

TEST_F(ClientReplayTest, ACancelGetsPastAWriteThatIsHeldUp) {
  const Buffer buffer = session_.Zeros<uint8_t>({8 << 20});
  const BackgroundReplay replay = Endless().Start();
  const std::jthread writer([&] {
    for (uint8_t i = 1; i <= 32; ++i) buffer.Write(std::vector<uint8_t>(buffer.size(), i));
    EXPECT_EQ(buffer.Read<uint8_t>().back(), 32);
  });
  EXPECT_FALSE(replay.WaitFor(milliseconds(200)));
  replay.Cancel();
  EXPECT_EQ(replay.Await().reason, Reason::kCancelled);
}

TEST_F(ClientReplayTest, AReplayWhoseHandleIsGoneRunsButLeavesMemoryAlone) {
  const Executable count = Instantiate(kCount);
  const Buffer total = count.GetBuffer("total");
  std::vector<double> untouched = {-1};
  const BackgroundReplay gate = Endless().Start();
  count.Start({.read = {{total, untouched}}});
  gate.Cancel();
  for (int i = 1; i < 1500; ++i) count.Start();
  EXPECT_THAT(total.Read<double>(), ElementsAre(1500));
  EXPECT_THAT(untouched, Each(-1));
}

TEST_F(ClientReplayTest, AFailureThatNobodyAwaitedIsNotLost) {
  const Executable count = Instantiate(kCount);
  count.Update({{"stride", 5}});
  count.Start();
  EXPECT_THAT([&] { count.Replay(); }, Fails("stride"));
  EXPECT_THAT(Read(count, "total"), ElementsAre(0));
}

}  // namespace
}  // namespace reprise::test
