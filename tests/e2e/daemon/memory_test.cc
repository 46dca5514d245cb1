// What memory costs, who is charged for it, and what it holds when it is new.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

using ::testing::Each;

constexpr int64_t kMebibyte = 1 << 20;
constexpr int64_t kDoubles = kMebibyte / sizeof(double);  // in one of those

// The reversal needs a hidden array as large as x.
constexpr char kReverse[] = R"(
  buffers { name: "x" shape: "n" }
  nodes { loop { max_iterations: "3" nodes { compute: "x[i] = x[n - 1 - i] + 1" }
                 monitors { name: "first" value: "x[0]" } } })";

using MemoryTest = WatchedDaemonTest;

TEST_F(MemoryTest, ASessionPastItsLimitIsRefusedAndChangesNothing) {
  Start({"--max-session-memory", std::to_string(kMebibyte)});
  const Session session = daemon_->Open();
  const Graph graph = session.Load(kReverse);
  const Executable program = graph.Instantiate({{"x", 1}, {"n", 8}}, LoopModeUnderTest());
  const int64_t bytes = daemon_->Status().device_bytes;
  for (const auto& call : std::vector<std::function<void()>>{
           [&] { session.Zeros<double>({kDoubles}); },
           [&] { graph.Instantiate({{"n", kDoubles * 3 / 5}}, LoopModeUnderTest()); },
           [&] { program.UpdateAndWait({{"x", 5}, {"n", kDoubles * 3 / 5}}); }}) {
    EXPECT_THAT(call, Fails(Code::kResourceExhausted, "--max-session-memory"));
    EXPECT_EQ(daemon_->Status().device_bytes, bytes);
  }
  program.Replay();
  EXPECT_EQ(Read(program, "x"), std::vector<double>(8, 4));
  EXPECT_EQ(daemon_->Open().Zeros<double>({kDoubles}).size(), kDoubles);
}

TEST_F(MemoryTest, SessionsShareTheDaemonsLimitAndReusedMemoryIsZero) {
  Start({"--max-memory", std::to_string(kMebibyte)});
  const Session session = daemon_->Open();
  {
    const Buffer secret = daemon_->Open().Zeros<double>({kDoubles * 3 / 5});
    secret.WriteRows(0, std::vector<double>(1000, 7));
    EXPECT_THAT([&] { session.Zeros<double>({kDoubles * 3 / 5}); },
                Fails(Code::kResourceExhausted, "--max-memory"));
  }
  ASSERT_TRUE(Eventually([&] { return daemon_->Status().device_bytes == 0; }));
  for (const int64_t count : {kDoubles * 3 / 5, int64_t{1000}, int64_t{1000}, int64_t{1}}) {
    const Buffer fresh = session.Zeros<double>({count});
    EXPECT_EQ(fresh.Read<double>(), std::vector<double>(count, 0));
    fresh.Write(std::vector<double>(count, 7));
  }
}

TEST_F(MemoryTest, APatternsCopiesOnTheHostAreChargedUntilItIsSealed) {
  Start({"--max-session-memory", std::to_string(kMebibyte)});
  const Session session = daemon_->Open();
  // A row takes 40 bytes on the device, and at least 32 more on its way there.
  EXPECT_THAT(
      [&] {
        session.Upload(Poisson1d(kMebibyte / 50));
        session.Synchronize();
      },
      Fails(Code::kResourceExhausted, "--max-session-memory"));
  const Buffer matrix = session.Upload(Poisson1d(kMebibyte / 100));
  session.Synchronize();
  const int64_t left = kMebibyte - daemon_->Status().device_bytes;
  EXPECT_EQ(session.Zeros<uint8_t>({left}).size(), left);
}

TEST_F(MemoryTest, AReplayAllocatesNothing) {
  Start({"--slice", "0s"});
  const Executable program =
      daemon_->Open().Load(kReverse).Instantiate({{"n", 100}}, LoopModeUnderTest());
  const sim::Stats before = Driver();
  const int64_t bytes = daemon_->Status().device_bytes;
  std::vector<double> x(100);
  program.Replay(
      {.on_progress = [&](const Sample&) { EXPECT_EQ(daemon_->Status().device_bytes, bytes); },
       .read = {{program.GetBuffer("x"), x}}});
  EXPECT_THAT(x, Each(3));
  EXPECT_EQ(Driver().allocating_calls, before.allocating_calls);
  EXPECT_EQ(Driver().waiting_calls, before.waiting_calls);
}

}  // namespace
}  // namespace reprise::test
