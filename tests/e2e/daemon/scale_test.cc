// Ten times the size costs about ten times as much. A cost that grew with the square would be a
// hundred times, so the bounds can be loose.

#include <sys/resource.h>

#include <chrono>
#include <cstdint>
#include <ctime>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

struct Cost {
  double seconds = 0;  // of the daemon's CPU time
  double mebibytes = 0;
};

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

  Cost Idle() const {
    const Cost before = SoFar();
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    return Since(before, "half a second of idling");
  }

  static void ExpectAboutTenTimes(const Cost& small, const Cost& large) {
    EXPECT_LT(large.seconds, 40 * small.seconds + 0.1);
    EXPECT_LT(large.mebibytes, 20 * small.mebibytes + 8);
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
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  EXPECT_LT(large.mebibytes, 300);
  // Their keepalive pings are all that there is to do.
  EXPECT_TRUE(Eventually([&] { return Idle().seconds < 0.05; }));
#endif
}

TEST_F(ScaleTest, AnIdleDaemonUsesNoCpu) {
  OpenSessions(1);
  EXPECT_TRUE(sessions_[0]
                  .Load("buffers { name: 'c' } nodes { compute: 'c += 1' }")
                  .Instantiate()
                  .Replay()
                  .ok());
  EXPECT_TRUE(Eventually([&] { return Idle().seconds < 0.002; }));
}

}  // namespace
}  // namespace reprise::test
