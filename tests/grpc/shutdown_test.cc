// How a daemon ends, and what its clients and its supervisor see.

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/grpc/health_check.h"
#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;

TEST(ShutdownTest, WhileItDrainsOpenSessionsGoOnAndNewOnesAreRefused) {
  LastingDaemon daemon({"--grace", "1h"});
  const Executable busy = daemon.Open().Load(kCounter).Instantiate({{"passes", kEndless}});
  const Session session = daemon.Open();
  const BackgroundReplay replay = busy.Start();
  ASSERT_TRUE(daemon.Runs(1));
  daemon.process().Signal(SIGTERM);
  EXPECT_EQ(daemon.Notification(), "STOPPING=1");
  EXPECT_EQ(HealthOf(daemon.address()), "NOT_SERVING");
  EXPECT_EQ(HealthOf(daemon.address(), "liveness"), "SERVING");
  EXPECT_TRUE(daemon.Status().draining);
  EXPECT_THAT([&] { daemon.Open(); }, Throws<Error>(Property(&Error::reason, "DRAINING")));
  EXPECT_EQ(session.Load(kCounter).Instantiate().Replay().reason, Reason::kCompleted);
  EXPECT_FALSE(replay.WaitFor(std::chrono::seconds(0)));

  // Idle sessions do not keep it for the rest of the grace.
  replay.Cancel();
  EXPECT_EQ(daemon.process().Wait().status, 0);
  EXPECT_FALSE(std::filesystem::exists(daemon.socket()));
  EXPECT_THAT([&] { session.Synchronize(); }, Fails(Code::kUnavailable));
}

TEST(ShutdownTest, AClientThatNeverPausesDoesNotHoldItUp) {
  LastingDaemon daemon({"--grace", "0s"});
  const Session session = daemon.Open();
  const auto start = std::chrono::steady_clock::now();
  daemon.process().Signal(SIGTERM);
  for (bool lost = false; !lost;) {
    try {
      session.Synchronize();
    } catch (const Error& error) {
      lost = error.code() == Code::kUnavailable && error.reason().empty();
    }
  }
  EXPECT_EQ(daemon.process().Wait().status, 0);
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(5))
      << "it had to give up an orderly exit";
}

TEST(ShutdownTest, AfterTheGraceOrASecondSignalReplaysAreCancelledAndAnswered) {
  for (const bool twice : {false, true}) {
    LastingDaemon daemon({"--grace", twice ? "1h" : "50ms", "--allow-kernels"});
    const Executable counter =
        daemon.Open({.kernels = twice}).Load(kCounter).Instantiate({{"passes", kEndless}});
    std::vector<double> x = {-1};
    const BackgroundReplay replay = counter.Start({.read = {{counter.GetBuffer("x"), x}}});
    ASSERT_TRUE(daemon.Runs(1));
    daemon.process().Signal(SIGTERM);
    EXPECT_EQ(daemon.Notification(), "STOPPING=1");
    if (twice) daemon.process().Signal(SIGINT);
    EXPECT_EQ(daemon.process().Wait().status, 0);
    const Result result = replay.Await();
    EXPECT_EQ(result.reason, Reason::kCancelled);
    EXPECT_THAT(x, ElementsAre(result.iterations));
  }
}

TEST(ShutdownTest, AHangUpDrainsItHoweverOftenItComes) {
  LastingDaemon daemon({"--grace", "1h"});
  const BackgroundReplay replay =
      daemon.Open().Load(kCounter).Instantiate({{"passes", kEndless}}).Start();
  ASSERT_TRUE(daemon.Runs(1));
  daemon.process().Signal(SIGHUP);
  EXPECT_EQ(daemon.Notification(), "STOPPING=1");
  daemon.process().Signal(SIGHUP);
  EXPECT_FALSE(replay.WaitFor(std::chrono::milliseconds(200)));
  replay.Cancel();
  EXPECT_EQ(daemon.process().Wait().status, 0);
}

TEST(ShutdownTest, UnderNohupAHangUpIsIgnored) {
  const Scratch files;
  LastingDaemon daemon({}, {}, DaemonAfter("trap '' HUP", files));
  daemon.process().Signal(SIGHUP);
  EXPECT_TRUE(daemon.Open().Load(kCounter).Instantiate().Replay().ok());
  EXPECT_FALSE(daemon.Status().draining);
}

TEST(ShutdownTest, ALimitOnFilesKillsNeitherItNorTheCommandLine) {
  const Scratch files;
  const LastingDaemon daemon({}, {}, DaemonAfter("ulimit -f 4096", files));
  const Session session = daemon.Open();
  const std::vector<double> values(100'000, 2);
  EXPECT_TRUE(session.Upload(values).Read<double>() == values);
  EXPECT_EQ(session.transport(), "stream");

  const Outcome outcome =
      RunProgram({"/bin/sh", "-c", R"(ulimit -f 8; exec "$0" "$@")", CliPath(), "run",
                  files.Write("c.txtpb", std::string(kCounter) +
                                             "buffers { name: 'big' shape: 'n' type: U8 }"),
                  "--server", daemon.address(), "--set", "n=50000", "--set", "big=1", "--out",
                  "big=" + files.Path("big.npy")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("big.npy: cannot write: File too large"));
}

TEST(ShutdownTest, ACallThatNeverReturnsDoesNotKeepIt) {
  const Scratch files;
  const std::string cache = files.Path("cache");
  LastingDaemon daemon({"--grace", "0", "--cache-dir", cache});
  // The daemon hangs in opening the entry that a neighbour has made, as on a dead file server.
  LastingDaemon({"--cache-dir", cache}).Open().Load(kCounter).Instantiate();
  const std::filesystem::path entry = *std::filesystem::directory_iterator(cache);
  std::filesystem::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), 0600), 0);
  Process client(
      {CliPath(), "run", files.Write("c.txtpb", kCounter), "--server", daemon.address()});
  int writer = -1;
  ASSERT_TRUE(
      Eventually([&] { return (writer = open(entry.c_str(), O_WRONLY | O_NONBLOCK)) >= 0; }));
  daemon.process().Signal(SIGTERM);
  EXPECT_EQ(daemon.process().Wait().status, 0);
  EXPECT_THAT(client.Wait().err, HasSubstr("lost the session"));
  close(writer);
}

TEST(ShutdownTest, APrivateDaemonDiesWithItsParentThoughItsInputStaysOpen) {
  const SocketFolder folder;
  // The shell leaves at the first line of output, and the daemon holds its own input open.
  const Outcome parent = RunProgram(
      {"/bin/sh", "-c",
       R"(mkfifo "$1" "$2"; "$0" --private --backend cpu --listen "unix:$3" 0<>"$1" >"$2" &
          read -r line <"$2"; echo "$line")",
       DaemonPath(), folder.Path("in"), folder.Path("out"), folder.Path("s")});
  EXPECT_EQ(parent.out, "ready\n");
  EXPECT_TRUE(Eventually([&] { return !std::filesystem::exists(folder.Path("s")); }));
}

TEST(ShutdownTest, HealthFindsADeadContextThoughNoClientIsAtWork) {
  LastingDaemon daemon({"--backend", "cuda"}, {{"REPRISE_SIM_FAULT", "cuMemcpyDtoHAsync:2"}},
                       Simulator());
  const Session idle = daemon.Open();
  EXPECT_EQ(HealthOf(daemon.address()), "SERVING");
  EXPECT_NE(HealthOf(daemon.address(), "liveness"), "SERVING");
  const Outcome outcome = daemon.process().Wait();
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("the device has failed"));
  EXPECT_THAT([&] { idle.Synchronize(); }, Fails(Code::kUnavailable));
}

TEST(ShutdownTest, AProbeThatFailsOnceIsUnhealthyOnce) {
  const LastingDaemon daemon({"--backend", "cuda"}, {{"REPRISE_SIM_FAIL", "cuMemcpyDtoHAsync:1"}},
                             Simulator());
  EXPECT_EQ(HealthOf(daemon.address(), "liveness"), "NOT_SERVING");
  EXPECT_EQ(HealthOf(daemon.address(), "liveness"), "SERVING");
}

TEST(ShutdownTest, TheCommandThatMeetsAFaultIsToldSo) {
  LastingDaemon daemon({"--backend", "cuda"}, {{"REPRISE_SIM_FAULT", "cuMemcpyDtoHAsync:1"}},
                       Simulator());
  const Buffer buffer = daemon.Open().Zeros<double>({1});
  EXPECT_THAT([&] { buffer.Read<double>(); },
              Throws<Error>(::testing::AllOf(Property(&Error::code, Code::kUnavailable),
                                             Property(&Error::reason, "DEVICE_FAULT"))));
  EXPECT_NE(daemon.process().Wait().status, 0);
}

}  // namespace
}  // namespace reprise::test
