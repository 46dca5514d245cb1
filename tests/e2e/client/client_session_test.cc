// The client library and the lives of sessions and daemons.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr char kForever[] = R"(
  buffers { name: "total" }
  nodes { loop { nodes { compute: "total += 1" } max_iterations: "1000000000000000" } })";

Session OpenPrivate(const std::string& program, const SessionOptions& options) {
  const ScopedVariable server("REPRISE_SERVER", "");
  const ScopedVariable daemon("REPRISE_DAEMON", program);
  const ScopedVariable cache("XDG_CACHE_HOME", CacheFolder());
  return Session::Open(options);
}

TEST(ClientSessionTest, APrivateDaemonGoesWithTheLastHandle) {
  Session session = OpenPrivate(DaemonPath(), {.backend = DaemonBackend(), .device = 0});
  EXPECT_EQ(session.backend(), DaemonBackend());
  const std::string address = session.address();
  const auto folder = std::filesystem::path(address.substr(address.find('/'))).parent_path();
  EXPECT_EQ(std::filesystem::status(folder).permissions(), std::filesystem::perms::owner_all);

  Buffer buffer = session.Upload(std::vector{7.0});
  session = {};
  EXPECT_THAT(buffer.Read<double>(), ElementsAre(7));
  buffer = {};
  EXPECT_FALSE(std::filesystem::exists(folder));
  EXPECT_THAT([&] { GetStatus(address); }, Fails(Code::kUnavailable, address));
}

TEST(ClientSessionTest, APrivateDaemonKeepsNoneOfTheProgramsFilesOpen) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const Session session = OpenPrivate(DaemonPath(), {.backend = "cpu"});
  close(ends[1]);
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 0) << "the pipe still has a writer";
  close(ends[0]);
}

TEST(ClientSessionTest, ADestroyedSessionGivesAllBackThoughAClientIsStillJoined) {
  const Daemon daemon({"--max-sessions", "1"});
  const Session joined = daemon.Open({.name = "job", .create = true});
  const Buffer buffer = joined.Zeros<double>({1000});
  DestroySession("job", daemon.address());
  EXPECT_EQ(daemon.Status().device_bytes, 0);
  EXPECT_NO_THROW(daemon.Open().Synchronize());
  EXPECT_THAT([&] { buffer.Read<double>(); }, Fails(Code::kNotFound, "was destroyed"));
}

TEST(ClientSessionTest, AReplayThatWaitsForAnotherClientsCanBeCancelled) {
  const Daemon daemon;
  const Executable first =
      daemon.Open({.name = "job", .create = true}).Load(kForever).Instantiate();
  const Executable second = daemon.Open({.name = "job"}).Executables().at(0);
  const BackgroundReplay running = first.Start();
  ASSERT_TRUE(daemon.Runs(1));
  const BackgroundReplay waiting = second.Start();
  waiting.Cancel();
  EXPECT_THAT([&] { waiting.Await(); }, Fails(Code::kCancelled, "another client"));
  running.Cancel();
  EXPECT_EQ(running.Await().reason, Reason::kCancelled);
}

TEST(ClientSessionTest, APrivateDaemonThatDoesNotStartIsAnError) {
  const Scratch scratch;
  const std::string script = scratch.Write("reprised", "#!/bin/sh\necho not ready\nexit 7\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  EXPECT_THAT([&] { OpenPrivate(script, {}); },
              Fails(Code::kUnavailable, "exited with status 7 before it was ready"));
  EXPECT_THAT([&] { OpenPrivate(scratch.Path("absent"), {}); },
              Fails(Code::kUnavailable, "absent: No such file"));
}

TEST(ClientSessionTest, TheEnvironmentNamesASharedDaemon) {
  const ScopedVariable server("REPRISE_SERVER", SharedDaemon().address());
  EXPECT_EQ(Session::Open().address(), SharedDaemon().address());
  EXPECT_EQ(GetStatus().version, reprise_version());
  EXPECT_THAT([] { Session::Open({.backend = DaemonBackend() == "cpu" ? "cuda" : "cpu"}); },
              Fails(Code::kFailedPrecondition, "runs the " + DaemonBackend() + " back end"));
}

TEST(ClientSessionTest, ClientsOfADeadDaemonGetErrors) {
  const Daemon daemon;
  const Session session = daemon.Open();
  const Buffer buffer = session.Zeros<double>({1 << 20});
  const BackgroundReplay replay = session.Load(kForever).Instantiate().Start();
  ASSERT_TRUE(daemon.Runs(1));
  daemon.Kill();

  const auto unavailable = Fails(Code::kUnavailable, daemon.address());
  EXPECT_THAT([&] { replay.Await(); }, unavailable);
  EXPECT_THAT([&] { buffer.Write(std::vector<double>(1 << 20)); }, unavailable);
  EXPECT_THAT([&] { session.Synchronize(); }, unavailable);
  EXPECT_THAT([&] { session.Cancel(); }, unavailable);
  EXPECT_THAT([&] { daemon.Open(); }, unavailable);
}

TEST(ClientSessionTest, ClosingASessionEndsItsReplay) {
  const Daemon daemon;
  Session session = daemon.Open();
  session.Load(kForever).Instantiate().Start();
  ASSERT_TRUE(daemon.Runs(1));
  session = {};
  EXPECT_TRUE(Eventually([&] {
    const DaemonStatus status = daemon.Status();
    return status.running_replays == 0 && status.sessions == 0;
  }));
}

TEST(ClientSessionTest, ANamedSessionKeepsWhatWasReleased) {
  const Daemon daemon;
  EXPECT_THAT([&] { daemon.Open({.name = "job"}); }, Fails(Code::kNotFound, "job"));
  {
    const Graph graph = daemon.Open({.name = "job", .create = true}).Load(kAdd);
    const Executable dropped = graph.Instantiate();
    const Executable kept = graph.Instantiate();
    kept.Release();
    kept.Update({{"step", 5}});
  }
  EXPECT_THAT([&] { daemon.Open({.name = "job", .create = true}); }, Fails(Code::kAlreadyExists));

  for (const double total : {5, 10}) {
    const std::vector<Executable> found = daemon.Open({.name = "job"}).Executables();
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].Describe().signature.name, "add");
    found[0].Replay();
    EXPECT_THAT(Read(found[0], "total"), ElementsAre(total));
  }

  const std::vector<NamedSession> sessions = ListSessions(daemon.address());
  ASSERT_EQ(sessions.size(), 1U);
  EXPECT_EQ(sessions[0].name, "job");
  EXPECT_EQ(sessions[0].graph, "add");
  EXPECT_EQ(sessions[0].replays, 2);

  DestroySession("job", daemon.address());
  EXPECT_THAT(ListSessions(daemon.address()), IsEmpty());
  EXPECT_THAT([&] { DestroySession("job", daemon.address()); }, Fails(Code::kNotFound, "job"));
}

TEST(ClientSessionTest, AReplayIsCancelledByItsSessionsName) {
  const Daemon daemon;
  const Session session = daemon.Open({.name = "job", .create = true});
  const Executable endless = session.Load(kForever).Instantiate();
  EXPECT_FALSE(CancelReplay("job", daemon.address()));
  const BackgroundReplay replay = endless.Start();
  ASSERT_TRUE(Eventually([&] { return CancelReplay("job", daemon.address()); }));
  EXPECT_EQ(replay.Await().reason, Reason::kCancelled);
}

TEST(ClientSessionTest, LeavingANamedSessionCancelsOnlyTheReplay) {
  const Daemon daemon;
  {
    const Executable endless =
        daemon.Open({.name = "job", .create = true}).Load(kForever).Instantiate();
    endless.Release();
    endless.Start();
  }
  const Session joined = daemon.Open({.name = "job"});
  joined.Synchronize();
  EXPECT_EQ(joined.Executables().size(), 1U);
}

}  // namespace
}  // namespace reprise::test
