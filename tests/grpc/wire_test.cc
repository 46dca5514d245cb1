// What goes over a connection, and what happens when nothing does.

#include <csignal>
#include <deque>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Property;

TEST(WireTest, ATimeStepIsOneMessageEachWay) {
  const LastingDaemon daemon;
  Proxy proxy(daemon.socket());
  const Session session = Session::Open({.address = proxy.address()});
  const Executable counter = session.Load(kCounter).Instantiate();
  const Buffer x = counter.GetBuffer("x");
  const auto [sent, received] = proxy.Messages();
  for (int step = 0; step < 20; ++step) {
    std::vector<double> value = {10.0 * step};
    int samples = 0;
    x.Write(value);
    counter.Update({{"passes", 0}});
    counter.Replay({.on_progress = [&](const Sample&) { ++samples; }, .read = {{x, value}}});
    EXPECT_THAT(value, ElementsAre(10 * step));
    EXPECT_EQ(samples, 1);
  }
  EXPECT_THAT(proxy.Messages(), ElementsAre(sent + 20, received + 20));
}

TEST(WireTest, WhereFilesDoNotGetThroughTheStreamIsUsed) {
  const LastingDaemon daemon;
  const Proxy proxy(daemon.socket());
  const Session session = Session::Open({.address = proxy.address()});
  const std::vector<double> values(10'000, 3);
  EXPECT_TRUE(session.Upload(values).Read<double>() == values);
  EXPECT_EQ(session.transport(), "stream");
  EXPECT_EQ(GetStatus(proxy.address()).transport, "stream");
}

TEST(WireTest, SharedMemoryNeedsOnlyTheSocketUnderAnyName) {
  const LastingDaemon daemon;
  const SocketFolder mount;
  std::filesystem::rename(daemon.socket(), mount.Path("with space"));
  EXPECT_EQ(Session::Open({.address = "unix://" + mount.Path("with%20space")}).transport(),
            "shared_memory");
}

TEST(WireTest, AVanishedClientsReplayStopsAndItsMemoryComesBack) {
  const LastingDaemon daemon({"--keepalive", "1s"});
  std::optional<Proxy> proxy(daemon.socket());
  const Session quiet = daemon.Open();
  const Session session = Session::Open({.address = proxy->address()});
  const BackgroundReplay replay =
      session.Load(kCounter).Instantiate({{"passes", kEndless}}).Start();
  ASSERT_TRUE(daemon.Runs(1));
  proxy->Freeze();
  EXPECT_TRUE(daemon.Runs(0));
  EXPECT_TRUE(Eventually([&] { return daemon.Status().device_bytes == 0; }));
  quiet.Synchronize();
  proxy.reset();
  EXPECT_THAT([&] { replay.Await(); }, Fails(Code::kUnavailable));
}

// These all outlast a default limit, the longest of 25 s, so they do it together.
TEST(WireTest, APulledCableEndsASessionButAStoppedProcessOrALongPassDoesNot) {
  const std::string port = FreePort();
  const LastingDaemon daemon({"--listen", port, "--insecure"});
  const Scratch files;
  const std::string counter = files.Write("c.txtpb", kCounter);
  std::deque<Process> stopped;
  // With samples to read, so that their buffers fill up.
  for (const std::string& address : {daemon.address(), port}) {
    stopped.emplace_back(std::vector<std::string>{CliPath(), "run", counter, "--server", address,
                                                  "--plot", files.Path("plot.svg"), "--set",
                                                  "passes=" + std::to_string(kEndless)});
  }
  ASSERT_TRUE(daemon.Runs(2));
  for (const Process& client : stopped) client.Signal(SIGSTOP);

  LastingDaemon suspended;
  const Session patient = suspended.Open();
  suspended.process().Signal(SIGSTOP);
  const BackgroundReplay long_pass = daemon.Open().Load(kLongPass).Instantiate().Start();

  Proxy cable(port);
  const Session idle = Session::Open({.address = cable.address()});
  const Session busy = Session::Open({.address = cable.address()});
  const BackgroundReplay lost = busy.Load(kCounter)
                                    .Instantiate({{"passes", kEndless}})
                                    .Start({.on_progress = [](const Sample&) {}});
  ASSERT_TRUE(daemon.Runs(4));
  cable.Freeze();
  const auto past_every_limit = std::chrono::steady_clock::now() + std::chrono::seconds(26);
  EXPECT_THAT([&] { idle.Synchronize(); }, Fails(Code::kUnavailable, "lost the session"));
  EXPECT_TRUE(Eventually([&] { return daemon.Status().sessions == 3; }));
  std::this_thread::sleep_until(past_every_limit);

  EXPECT_EQ(daemon.Status().running_replays, 3);
  for (Process& client : stopped) {
    client.Signal(SIGCONT);
    client.Signal(SIGINT);
    EXPECT_THAT(client.Wait().out, ::testing::HasSubstr("CANCELLED"));
  }
  suspended.process().Signal(SIGCONT);
  patient.Synchronize();
  long_pass.Cancel();
  EXPECT_EQ(long_pass.Await().reason, Reason::kCancelled);
}

// The reader starts a replay with a large read, and takes nothing in until the other has written.
std::vector<uint8_t> ReadWhileAnotherWrites(const LastingDaemon& daemon, int bytes, bool kernels) {
  const std::string name = std::to_string(bytes) + (kernels ? " in a worker" : "");
  const Executable kept =
      daemon.Open({.name = name, .create = true, .kernels = kernels})
          .Load(std::string(kCounter) + "buffers { name: 'big' shape: 'n' type: U8 }")
          .Instantiate({{"n", bytes}, {"big", 1}});
  std::vector<uint8_t> seen(bytes);
  const BackgroundReplay replay = kept.Start({.read = {{kept.GetBuffer("big"), seen}}});
  const Executable other = daemon.Open({.name = name}).Executables().at(0);
  while (Read(other, "x")[0] == 0) continue;
  other.UpdateAndWait({{"big", 2}});
  replay.Await();
  return seen;
}

TEST(WireTest, AClientThatDoesNotReadHoldsUpNoOtherClientOfItsSession) {
  const LastingDaemon daemon({"--allow-kernels"});
  for (const bool kernels : {false, true})
    EXPECT_TRUE(ReadWhileAnotherWrites(daemon, 32 << 20, kernels) ==
                std::vector<uint8_t>(32 << 20, 1));
  EXPECT_THAT([&] { ReadWhileAnotherWrites(daemon, 100 << 20, false); },
              ::testing::Throws<Error>(Property(&Error::reason, "SLOW_READER")));
}

struct Footprint {
  explicit Footprint(pid_t pid) {
    const std::string folder = "/proc/" + std::to_string(pid);
    const auto count = [&](const char* name) {
      return std::distance(std::filesystem::directory_iterator(folder + name), {});
    };
    threads = count("/task");
    files = count("/fd");
    std::ifstream maps(folder + "/maps");
    for (std::string line; std::getline(maps, line);)
      windows += line.find("reprise-window") != std::string::npos ? 1 : 0;
  }

  int64_t threads = 0, files = 0, windows = 0;
};

TEST(WireTest, AnIdleSessionCostsAThreadAndAFileAndGivesThemBack) {
  constexpr int kSessions = 200;
  constexpr int kPool = 40;  // gRPC's own threads come and go.
  LastingDaemon daemon;
  daemon.Open().Synchronize();
  const auto now = [&] { return Footprint(daemon.process().pid()); };
  const Footprint before = now();
  std::vector<Session> sessions;
  sessions.reserve(kSessions);
  for (int k = 0; k < kSessions; ++k) sessions.push_back(daemon.Open());
  EXPECT_EQ(sessions[0].transport(), "shared_memory");
  EXPECT_LE(now().threads, before.threads + kSessions + kPool);
  EXPECT_TRUE(Eventually([&] { return now().files <= before.files + kSessions; }));
  EXPECT_EQ(now().windows, 1);
  sessions.clear();
  EXPECT_TRUE(Eventually([&] {
    const Footprint after = now();
    return after.threads <= before.threads + kPool && after.files <= before.files &&
           after.windows == 0;
  }));
}

}  // namespace
}  // namespace reprise::test
