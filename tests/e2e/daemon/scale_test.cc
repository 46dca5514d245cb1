// Costs grow in proportion to size, and idling costs next to nothing. They are counted in the
// daemon's processor time and wake-ups, which other work on the machine hardly changes.

#include <sys/resource.h>

#include <chrono>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

struct Cost {
  double seconds = 0;  // of the daemon's CPU time
  double mebibytes = 0;
};

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

// Every kind of list grows: buffers, temporaries, reductions, loops, branches and named edges.
constexpr std::string_view kEightNodes = R"graph(
  buffers { name: "b#" shape: "8" }
  nodes { name: "n#" compute: "t# = x + b#" }
  nodes { compute: "b# = t# / sum(t#)" }
  nodes { empty {} after: "n#" }
  nodes { loop { max_iterations: "2" nodes { compute: "x += b#" } } }
  nodes { branch { condition: "x[0] > #" then_nodes { compute: "x *= 0.5" } } }
  nodes { compute: "x -= 1" })graph";

std::string Description(int nodes) {
  std::string text = "buffers { name: 'x' shape: '8' }";
  for (int k = 0; k < nodes / 8; ++k) {
    for (const char letter : kEightNodes)
      text += letter == '#' ? std::to_string(k) : std::string(1, letter);
  }
  return text;
}

class ScaleTest : public WatchedDaemonTest {
 protected:
  Cost SoFar() const {
    clockid_t clock = 0;
    timespec time{};
    EXPECT_EQ(clock_getcpuclockid(daemon_->pid(), &clock), 0);
    EXPECT_EQ(clock_gettime(clock, &time), 0);
    return {time.tv_sec + 1e-9 * time.tv_nsec, ResidentBytes(daemon_->pid()) / 1048576.0};
  }

  Cost Since(const Cost& before, const std::string& what) const {
    const Cost now = SoFar();
    const Cost cost = {now.seconds - before.seconds, now.mebibytes - before.mebibytes};
    std::cout << what << ": " << cost.seconds << " s of CPU, " << cost.mebibytes << " MiB\n";
    return cost;
  }

  // For each of the daemon's threads, how often it has gone to sleep.
  std::map<std::string, int64_t> Sleeps() const {
    std::map<std::string, int64_t> sleeps;
    for (const auto& thread :
         std::filesystem::directory_iterator("/proc/" + std::to_string(daemon_->pid()) + "/task")) {
      std::ifstream status(thread.path() / "status");
      for (std::string word; status >> word;) {
        if (word == "voluntary_ctxt_switches:") status >> sleeps[thread.path()];
      }
    }
    EXPECT_FALSE(sleeps.empty());
    return sleeps;
  }

  // Over one window, after a pause in which the daemon can finish what the last request left.
  // gRPC's timers wake it about 20 times a second, which takes 0.05% of a processor.
  void ExpectIdle() const {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    const auto start = std::chrono::steady_clock::now();
    std::map<std::string, int64_t> earlier = Sleeps();
    const Cost before = SoFar();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const double busy = SoFar().seconds - before.seconds;
    int64_t wake_ups = 0;
    for (const auto& [thread, sleeps] : Sleeps()) wake_ups += sleeps - earlier[thread];
    const double window =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    std::cout << window << " s of idling: " << busy << " s of CPU, " << wake_ups << " wake-ups\n";
    EXPECT_LT(busy / window, kSanitized ? 0.02 : 0.004);
    EXPECT_LT(wake_ups / window, 100);
  }

  // A cost that grew with the square would be a hundred times.
  static void ExpectAboutTenTimes(const Cost& small, const Cost& large) {
    EXPECT_LT(large.seconds, 20 * small.seconds);
    EXPECT_LT(large.mebibytes, 15 * small.mebibytes);
  }

  Cost GraphOf(int nodes) {
    Start();
    const Session session = daemon_->Open();
    const Cost before = SoFar();
    const Graph graph = session.Load(Description(nodes));
    EXPECT_GT(graph.Explain().text.size(), nodes);
    return Since(before, std::to_string(nodes) + " nodes");
  }

  // Each has been used once.
  Cost OpenSessions(int count) {
    sessions_.clear();
    Start();
    const int64_t pinned = Driver().pinned_bytes;
    const Cost before = SoFar();
    for (int k = 0; k < count; ++k) {
      sessions_.push_back(daemon_->Open());
      EXPECT_EQ(sessions_.back().Upload(std::vector{k}).Read<int>()[0], k);
    }
    EXPECT_EQ(Driver().pinned_bytes, pinned);
    return Since(before, std::to_string(count) + " sessions");
  }

  std::vector<Session> sessions_;
};

TEST_F(ScaleTest, TenThousandNodes) {
  const Cost small = GraphOf(1000);
  ExpectAboutTenTimes(small, GraphOf(10'000));
}

TEST_F(ScaleTest, AThousandIdleSessionsAreSmall) {
  rlimit files{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &files), 0);
  files.rlim_cur = files.rlim_max;
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &files), 0);
  const Cost small = OpenSessions(100);
  const Cost large = OpenSessions(1000);
  ExpectAboutTenTimes(small, large);
  if (kSanitized) return;
  EXPECT_LT(large.mebibytes, 300);
  ExpectIdle();
}

TEST_F(ScaleTest, AnIdleDaemonUsesNoCpu) {
  OpenSessions(1);
  EXPECT_TRUE(sessions_[0]
                  .Load("buffers { name: 'c' } nodes { compute: 'c += 1' }")
                  .Instantiate()
                  .Replay()
                  .ok());
  ExpectIdle();
}

}  // namespace
}  // namespace reprise::test
