// The life of the worker process behind a session that is opened for kernels. None of it needs a
// `kernel` node, so it runs on every back end.
#include <chrono>
#include <csignal>
#include <filesystem>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "tests/harness/harness.h"
#include "tests/harness/workers.h"

namespace reprise::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

constexpr std::string_view kCounter = R"(
  name: "counter"
  params { name: "passes" i64: 3 }
  buffers { name: "x" }
  nodes {
    loop {
      nodes { compute: "x += 1" }
      max_iterations: "passes"
      monitors { name: "x" value: "x" }
    }
  })";

Executable Counter(const Session& session, int64_t passes) {
  Executable counter =
      session.Load(kCounter).Instantiate({{"passes", passes}}, LoopModeUnderTest());
  session.Synchronize();  // so that the graph's Destroy is not under way
  return counter;
}

class WorkerTest : public ::testing::Test {
 protected:
  Session Open(const std::string& name = "") const {
    return daemon_.Open({.name = name, .create = !name.empty(), .kernels = true});
  }

  pid_t TheWorker() const {
    const std::vector<pid_t> workers = WorkersOf(daemon_);
    if (workers.size() != 1) throw std::runtime_error("there is not exactly one worker");
    return workers[0];
  }

  void Freeze() const {
    const pid_t worker = TheWorker();
    kill(worker, SIGSTOP);
    EXPECT_TRUE(Eventually([&] { return ProcessState(std::to_string(worker)).state == 'T'; }));
  }

  bool NoWorkerIsLeft() const {
    return Eventually([&] { return WorkersOf(daemon_).empty(); });
  }

  Daemon daemon_{{"--max-workers", "2"}};
};

TEST_F(WorkerTest, ServesASessionAndIsGoneWhenItCloses) {
  const Session plain = daemon_.Open();
  EXPECT_THAT(WorkersOf(daemon_), IsEmpty());
  {
    const Session session = Open();
    EXPECT_THAT(WorkersOf(daemon_), SizeIs(1));
    EXPECT_EQ(session.backend(), DaemonBackend());

    std::vector<double> several_chunks(400'000);
    std::iota(several_chunks.begin(), several_chunks.end(), 0);
    const Buffer buffer = session.Upload(several_chunks);
    EXPECT_TRUE(buffer.Read<double>() == several_chunks);

    std::vector<double> samples;
    const Result result = Counter(session, 3).Replay({.on_progress = [&](const Sample& sample) {
      samples.push_back(sample.monitor("x"));
    }});
    EXPECT_EQ(result.iterations, 3);
    EXPECT_THAT(samples, ElementsAre(0, 1, 2, 3));
    EXPECT_EQ(daemon_.Status().sessions, 2);
    EXPECT_GE(daemon_.Status().device_bytes, 8 * 400'000);
    EXPECT_EQ(daemon_.Status().streamed_bytes, 2 * 8 * 400'000);
  }
  EXPECT_THAT(WorkersOf(daemon_), IsEmpty());
  EXPECT_EQ(daemon_.Status().sessions, 1);
  EXPECT_EQ(daemon_.Status().device_bytes, 0);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(daemon_.socket().parent_path()), {}),
            1);
}

TEST_F(WorkerTest, HasTheFlagsOfItsDaemonAndCountsInItsStatus) {
  const Scratch cache;
  const Daemon daemon({"--cache-dir", cache.Path("code")});
  EXPECT_EQ(Counter(daemon.Open({.kernels = true}), 3).Replay().iterations, 3);
  EXPECT_FALSE(std::filesystem::is_empty(cache.Path("code")));
  EXPECT_EQ(daemon.Status().compilations, 1);
}

TEST_F(WorkerTest, AFailedUpdateSkipsTheReplayAndLeavesTheSessionUsable) {
  const Executable counter = Counter(Open(), 3);
  counter.Update({{"nothing", 1}});
  EXPECT_THAT([&] { counter.Replay(); }, Fails("\"nothing\""));
  counter.Replay();
  EXPECT_THAT(Read(counter, "x"), ElementsAre(3));
}

TEST_F(WorkerTest, NeedsTheFlag) {
  const Daemon strict({"--allow-kernels=false"});
  EXPECT_THAT([&] { strict.Open({.kernels = true}); },
              Fails(Code::kPermissionDenied, "--allow-kernels"));
  EXPECT_EQ(strict.Status().sessions, 0);
}

TEST_F(WorkerTest, ADaemonThatIsNotPrivateAllowsKernelsOnlyWhenTold) {
  for (const bool told : {false, true}) {
    // Beside the other daemon's socket, since a scratch folder's path may be too long for one.
    const std::string address = daemon_.address() + (told ? "-told" : "-untold");
    std::vector<std::string> command = {DaemonPath(), "--listen", address, "--backend", "cpu"};
    if (told) command.emplace_back("--allow-kernels");
    const Process daemon(command);
    std::optional<Code> refusal;
    ASSERT_TRUE(Eventually([&] {
      try {
        refusal.reset();
        Session::Open({.address = address, .kernels = true});
      } catch (const Error& error) {
        refusal = error.code();
      }
      return refusal != Code::kUnavailable;
    }));
    EXPECT_EQ(refusal, told ? std::nullopt : std::optional(Code::kPermissionDenied));
    std::filesystem::remove(address.substr(address.find(':') + 1));
  }
}

TEST_F(WorkerTest, IsCapped) {
  const Session first = Open("first");
  Session second = Open();
  EXPECT_THAT([&] { Open("third"); }, Fails(Code::kResourceExhausted, "--max-workers"));
  EXPECT_THAT([&] { Open("first"); }, Fails(Code::kAlreadyExists));
  EXPECT_THAT(ListSessions(daemon_.address()), SizeIs(1));
  EXPECT_NO_THROW(daemon_.Open().Synchronize());
  EXPECT_NO_THROW(daemon_.Open({.name = "first"}).Synchronize());
  second = Session();
  EXPECT_NO_THROW(Open("third").Synchronize());
}

TEST_F(WorkerTest, LivesAsLongAsANamedSession) {
  Counter(Open("kept"), 3).Release();
  const pid_t worker = TheWorker();
  const auto join = [&] { return daemon_.Open({.name = "kept"}).Executables().at(0); };
  join().Replay();
  join().UpdateAndWait({{"passes", 10}});
  join().Replay();
  EXPECT_THAT(Read(join(), "x"), ElementsAre(13));
  const NamedSession idle = ListSessions(daemon_.address()).at(0);
  EXPECT_EQ(idle.graph, "counter");
  EXPECT_EQ(idle.replays, 2);
  EXPECT_FALSE(idle.running);
  EXPECT_GT(idle.device_bytes, 0);

  const Executable counter = join();
  counter.Update({{"passes", kEndless}});
  const BackgroundReplay cancelled = counter.Start();
  ASSERT_TRUE(daemon_.Runs(1));
  EXPECT_TRUE(ListSessions(daemon_.address()).at(0).running);
  EXPECT_TRUE(CancelReplay("kept", daemon_.address()));
  EXPECT_EQ(cancelled.Await().reason, Reason::kCancelled);
  EXPECT_EQ(TheWorker(), worker);

  const BackgroundReplay destroyed = counter.Start();
  ASSERT_TRUE(daemon_.Runs(1));
  DestroySession("kept", daemon_.address());
  EXPECT_THAT(WorkersOf(daemon_), IsEmpty());
  EXPECT_EQ(destroyed.Await().reason, Reason::kCancelled);
  EXPECT_THAT([&] { counter.Replay(); }, Fails(Code::kNotFound, "destroyed"));
}

TEST_F(WorkerTest, KillingItEndsItsSessionAlone) {
  const Session session = Open();
  const pid_t worker = TheWorker();
  const Executable victim = Counter(session, kEndless);
  const Executable neighbour = Counter(Open(), kEndless);
  const BackgroundReplay doomed = victim.Start();
  const BackgroundReplay queued = victim.Start();
  const BackgroundReplay spared = neighbour.Start();
  ASSERT_TRUE(daemon_.Runs(2));

  kill(worker, SIGKILL);
  const auto says_so = Fails(Code::kAborted, "killed by signal 9");
  EXPECT_THAT([&] { doomed.Await(); }, says_so);
  EXPECT_THAT([&] { queued.Await(); }, says_so);
  EXPECT_THAT([&] { session.Synchronize(); }, says_so);
  EXPECT_NE(TheWorker(), worker);

  spared.Cancel();
  const Result result = spared.Await();
  EXPECT_THAT(Read(neighbour, "x"), ElementsAre(result.iterations));
  EXPECT_EQ(Counter(Open(), 3).Replay().iterations, 3);
}

TEST_F(WorkerTest, ANamedSessionRemembersHowItEndedUntilItIsDestroyed) {
  Counter(Open("kept"), 3).Release();
  kill(TheWorker(), SIGTERM);
  ASSERT_TRUE(NoWorkerIsLeft());
  EXPECT_THAT([&] { daemon_.Open({.name = "kept"}); }, Fails(Code::kAborted, "signal 15"));
  EXPECT_EQ(ListSessions(daemon_.address()).at(0).device_bytes, 0);
  DestroySession("kept", daemon_.address());
  EXPECT_NO_THROW(Open("kept").Synchronize());
}

TEST_F(WorkerTest, AFrozenOneIsKilledAfterACancel) {
  const Executable counter = Counter(Open(), kEndless);
  const BackgroundReplay replay = counter.Start();
  ASSERT_TRUE(daemon_.Runs(1));
  Freeze();
  EXPECT_EQ(daemon_.Status().sessions, 1);
  replay.Cancel();
  EXPECT_THAT([&] { replay.Await(); }, Fails(Code::kAborted, "frozen 2 s after a cancel"));
  EXPECT_THAT([&] { counter.Replay(); }, Fails(Code::kAborted, "frozen 2 s after a cancel"));
  EXPECT_TRUE(NoWorkerIsLeft());
}

TEST_F(WorkerTest, AFrozenOneIsKilledAfterACancelThatItHoldsUp) {
  const Executable counter = Counter(Open(), 3);
  Freeze();
  counter.Update({{"passes", 4}});
  const BackgroundReplay replay = counter.Start();
  replay.Cancel();
  EXPECT_THAT([&] { replay.Await(); }, Fails(Code::kAborted, "frozen 2 s after a cancel"));
}

TEST_F(WorkerTest, AFrozenOneIsKilledAfterATimeLimit) {
  const Executable counter = Counter(Open(), 3);
  Freeze();
  EXPECT_THAT([&] { counter.Replay({.timeout = 10ms}); },
              Fails(Code::kAborted, "frozen 2 s after the time limit"));
}

TEST_F(WorkerTest, AFrozenOneNeverHoldsACallForEver) {
  const Session session = Open();
  ASSERT_EQ(Counter(session, 3).Replay().iterations, 3);
  Freeze();
  EXPECT_THAT([&] { session.Synchronize(); }, Fails(Code::kAborted, "frozen for 10 s"));
}

TEST_F(WorkerTest, AFrozenOneIsKilledWhenItsClientGoes) {
  for (const bool replaying : {false, true}) {
    {
      const Executable counter = Counter(Open(), kEndless);
      BackgroundReplay replay;
      if (replaying) replay = counter.Start();
      ASSERT_TRUE(daemon_.Runs(replaying));
      Freeze();
    }
    ASSERT_TRUE(NoWorkerIsLeft());
  }
}

TEST_F(WorkerTest, AFrozenOneDiesWithItsDaemon) {
  const Session session = Open();
  const std::string worker = std::to_string(TheWorker());
  Freeze();
  daemon_.Kill();
  EXPECT_TRUE(Eventually([&] {
    const ProcessState process(worker);
    return process.pid == 0 || process.state == 'Z';
  }));
}

TEST_F(WorkerTest, CancellingAQueuedReplaySparesTheRunningOne) {
  const Executable counter = Counter(Open(), kEndless);
  const BackgroundReplay running = counter.Start({.timeout = 3s});  // longer than the grace
  const BackgroundReplay queued = counter.Start();
  queued.Cancel();
  EXPECT_EQ(running.Await().reason, Reason::kTimedOut);
  EXPECT_EQ(queued.Await().reason, Reason::kCancelled);
  EXPECT_EQ(queued.Await().iterations, 0);
}

TEST_F(WorkerTest, AClientThatDoesNotReadNeitherGrowsItNorGetsItKilled) {
  constexpr int64_t kBytes = 16 << 20;
  constexpr int kReads = 16;
  const Session session = Open();
  const Executable counter = Counter(session, kEndless);
  const Buffer large = session.Zeros<uint8_t>({kBytes});
  std::vector<uint8_t> values = large.Read<uint8_t>();
  const auto resident = [&] { return ResidentBytes(daemon_.pid()) + ResidentBytes(TheWorker()); };
  const Executable clock = Counter(daemon_.Open(), kEndless);
  const int64_t before = resident();

  const BackgroundReplay unread =
      counter.Start({.on_progress = [](const Sample&) {},
                     .read = std::vector<ReadBack>(kReads, {large, values}),
                     .timeout = 100ms});
  clock.Replay({.timeout = 3s});  // longer than the grace
  EXPECT_TRUE(daemon_.Runs(0));
  EXPECT_LT(resident() - before, kReads * kBytes / 2);
  EXPECT_EQ(unread.Await().reason, Reason::kTimedOut);
}

}  // namespace
}  // namespace reprise::test
