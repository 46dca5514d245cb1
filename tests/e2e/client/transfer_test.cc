// Arrays on their way to the device and back, through shared memory and through the stream.

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

std::vector<uint32_t> Counting(size_t count, uint32_t first) {
  std::vector<uint32_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Moves one large array each way, and returns the daemon's counts.
DaemonStatus RoundTrip(const Daemon& daemon, const Session& session) {
  const std::vector<uint32_t> values = Counting(1 << 20, 7);
  EXPECT_TRUE(session.Upload(values).Read<uint32_t>() == values);
  return daemon.Status();
}

TEST(TransferTest, LargeLocalArraysGoThroughSharedMemory) {
  const Daemon daemon;
  const Session session = daemon.Open();
  session.Upload(Counting(10, 0)).Read<uint32_t>();
  const DaemonStatus status = RoundTrip(daemon, session);
  EXPECT_EQ(session.transport(), "shared_memory");
  EXPECT_EQ(status.transport, "shared_memory");
  EXPECT_EQ(status.shared_bytes, 8 << 20);
  EXPECT_EQ(status.streamed_bytes, 80);
  const std::vector<std::string> command = {CliPath(), "status", "--server", daemon.address()};
  EXPECT_THAT(RunProgram(command).out, HasSubstr("shared memory (so far 8.0 MiB shared, 80 B"));
  EXPECT_THAT(RunProgram(command, {{"REPRISE_SHARED_MEMORY", "0"}}).out, HasSubstr(" stream ("));
}

TEST(TransferTest, EitherEndCanChooseTheStream) {
  const auto expect_stream = [](const Daemon& daemon, const Session& session) {
    const DaemonStatus status = RoundTrip(daemon, session);
    EXPECT_EQ(session.transport(), "stream");
    EXPECT_EQ(status.transport, "stream");
    EXPECT_EQ(status.shared_bytes, 0);
    EXPECT_EQ(status.streamed_bytes, 8 << 20);
  };
  const Daemon unwilling({"--shared-memory=false"});
  expect_stream(unwilling, unwilling.Open());
  const Daemon willing;
  const ScopedVariable off("REPRISE_SHARED_MEMORY", "0");
  expect_stream(willing, willing.Open());
}

TEST(TransferTest, RangesOfAnySizeFromSeveralThreadsMatchACopyOnTheHost) {
  const Daemon daemon;
  for (const Session& session : {daemon.Open(), daemon.Open({.name = "named", .create = true})}) {
    std::vector<std::jthread> threads;
    for (const unsigned seed : {1, 2}) {
      threads.emplace_back([&session, seed] {
        constexpr int kCount = 4 << 20;  // more than a ring holds
        std::mt19937 random(seed);
        const std::vector<uint32_t> source = Counting(size_t{2} * kCount, seed << 24);
        std::vector<uint32_t> copy(kCount);
        const Buffer buffer = session.Zeros<uint32_t>({kCount});
        for (int round = 0; round < 40; ++round) {
          const size_t count = (kCount >> random() % 10) - random() % 100;
          const size_t first = random() % (kCount - count + 1);
          if (random() % 3 != 0) {
            const uint32_t* values = &source[random() % kCount];
            buffer.WriteRows(first, {values, count});
            std::copy_n(values, count, &copy[first]);
          } else {
            std::vector<uint32_t> seen(count);
            buffer.ReadRows(first, seen);
            ASSERT_TRUE(std::equal(seen.begin(), seen.end(), &copy[first])) << "round " << round;
          }
        }
        EXPECT_TRUE(buffer.Read<uint32_t>() == copy);
      });
    }
  }
}

TEST(TransferTest, MessagesKeepTheirOrderWhicheverWayEachTakes) {
  const Session session = SharedDaemon().Open();
  std::vector<std::jthread> threads;
  for (const unsigned seed : {1, 2, 3}) {
    threads.emplace_back([&session, seed] {
      std::mt19937 random(seed);
      for (uint32_t round = 0; round < 300; ++round) {
        // Around the time after which both ends leave the mailbox for the stream.
        if (round % 50 == 0)
          std::this_thread::sleep_for(std::chrono::milliseconds(10 + random() % 30));
        const std::vector<uint32_t> values = Counting(1 + (size_t{1} << random() % 15), round);
        const Buffer buffer = session.Zeros<uint32_t>({std::ssize(values)});
        for (unsigned left = random() % 8; left > 0; --left)
          buffer.Write(Counting(values.size(), left));
        buffer.Write(values);
        ASSERT_TRUE(buffer.Read<uint32_t>() == values) << "round " << round;
      }
    });
  }
}

TEST(TransferTest, WritesThatAreSkippedStillFreeTheirRoom) {
  const Daemon daemon;
  const Session session = daemon.Open();
  const std::vector<uint32_t> values = Counting(1 << 20, 1);
  const Buffer stale = session.Zeros<uint32_t>({1 << 20});
  stale.Destroy();
  for (int round = 0; round < 2; ++round) {
    for (int k = 0; k < 3; ++k) stale.Write(values);
    EXPECT_THAT([&] { session.Synchronize(); }, Fails(Code::kNotFound));
  }
  EXPECT_EQ(RoundTrip(daemon, session).streamed_bytes, 0);
}

TEST(TransferTest, BusyMemoryIsPinnedAndCountsAgainstTheLimitUntilItsStreamEnds) {
  constexpr int kLimit = 400 << 20;
  const Daemon daemon({"--max-memory", std::to_string(kLimit)});
  Session session = daemon.Open();
  for (int round = 0; round < 4; ++round) RoundTrip(daemon, session);
  session.Synchronize();
  const auto take_nearly_all = [&] { daemon.Open().Zeros<uint8_t>({kLimit - (20 << 20)}); };
  EXPECT_THAT(take_nearly_all, Fails(Code::kResourceExhausted));
  session = {};
  take_nearly_all();
}

TEST(TransferTest, ALargePatternIsCheckedAllTheSame) {
  const Session session = SharedDaemon().Open();
  constexpr int kRows = 100'000;
  const std::vector<uint32_t> offsets = Counting(kRows + 1, 0);
  std::vector<uint32_t> columns = Counting(kRows, 0);
  const std::vector<double> values(kRows, 1);
  const auto upload = [&] { return session.Upload(Csr{kRows, kRows, offsets, columns, values}); };
  EXPECT_EQ(upload().ReadCsr<double>().columns.back(), kRows - 1);
  columns.back() = kRows;
  EXPECT_THAT(upload, Fails(Code::kInvalidArgument, "100000"));
}

}  // namespace
}  // namespace reprise::test
