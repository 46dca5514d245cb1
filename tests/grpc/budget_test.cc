// One limit on memory, which knows the daemon's control group and covers all that it starts.

#include <csignal>
#include <string>
#include <vector>

#include "tests/grpc/rig.h"
#include "tests/harness/workers.h"

namespace reprise::test {
namespace {

constexpr int kMiB = 1 << 20;

TEST(BudgetTest, TheCpuBackEndKeepsInsideItsControlGroup) {
  if (!CanMount()) GTEST_SKIP() << "the daemon needs a /proc/self/cgroup of its own";
  const Scratch files;
  files.Write("groups/job/memory.max", std::to_string(400 * kMiB));
  files.Write("groups/job/step/cpu.max", "100000 100000");
  files.Write("cgroup", "0::/job/step\n");
  files.Write("mountinfo", "1 0 0:1 / " + files.Path("groups") + " rw - cgroup2 cgroup2 rw\n");
  const std::string enter =
      std::string(R"([ -n "$INSIDE" ] || INSIDE=1 exec )") + kUnshare + R"("$0" "$@"
      for file in cgroup mountinfo; do mount --bind "${0%/*}/$file" /proc/$$/$file; done)";
  const LastingDaemon daemon({}, {}, DaemonAfter(enter, files));
  EXPECT_EQ(daemon.Status().device, "CPU, 1 thread");
  EXPECT_EQ(daemon.Status().device_capacity_bytes, 300 * kMiB);
  EXPECT_THAT([&] { daemon.Open().Zeros<uint8_t>({301 * kMiB}); }, Fails(Code::kResourceExhausted));
}

TEST(BudgetTest, WorkersShareTheLimitAndOneThatIsKilledGivesItsPartBack) {
  const Daemon daemon({"--max-memory", "10MiB"});
  const Buffer in_worker = daemon.Open({.kernels = true}).Zeros<uint8_t>({4 * kMiB});
  const pid_t worker = WorkersOf(daemon).at(0);
  const Session plain = daemon.Open();
  const Buffer in_daemon = plain.Zeros<uint8_t>({4 * kMiB});
  const Session other = daemon.Open({.kernels = true});
  const auto full = Fails(Code::kResourceExhausted, "--max-memory");
  EXPECT_THAT([&] { plain.Zeros<uint8_t>({4 * kMiB}); }, full);
  EXPECT_THAT([&] { other.Zeros<uint8_t>({4 * kMiB}); }, full);

  kill(worker, SIGKILL);
  EXPECT_THAT([&] { in_worker.Read<uint8_t>(); }, Fails(Code::kAborted));
  EXPECT_EQ(other.Zeros<uint8_t>({6 * kMiB}).size(), 6 * kMiB);
}

TEST(BudgetTest, SharedMemoryIsChargedAndTakesAtMostAnEighth) {
  const Daemon daemon({"--max-memory", "256MiB"});
  Session first = daemon.Open();
  EXPECT_EQ(first.transport(), "shared_memory");
  const Session second = daemon.Open();
  EXPECT_EQ(second.transport(), "stream");
  EXPECT_THAT([&] { second.Zeros<uint8_t>({240 * kMiB}); }, Fails(Code::kResourceExhausted));
  first = {};
  EXPECT_EQ(second.Zeros<uint8_t>({240 * kMiB}).size(), 240 * kMiB);
  second.Synchronize();
  EXPECT_EQ(daemon.Open().transport(), "shared_memory");
}

}  // namespace
}  // namespace reprise::test
