// The simulator fails each driver call in turn, from the daemon's start to its exit.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

using ::testing::AnyOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;

constexpr char kProgram[] = R"(
  params { name: "passes" i64: 1 }
  buffers [{ name: "A" shape: ["n", "n"] sparse: true }, { name: "x" shape: "n" }]
  nodes { loop { max_iterations: "passes" nodes { compute: "x = A @ x" }
                 monitors { name: "first" value: "x[0]" } } }
  nodes { sort { keys { buffer: "x" } } })";

// Whatever does not throw is right.
void Work(const Session& session) {
  const Buffer x = session.Zeros<double>({3});
  const Executable program = session.Load(kProgram).Instantiate(
      {{"A", session.Upload(Poisson1d(3))}, {"x", x}}, LoopModeUnderTest());
  x.CopyFrom(session.Upload(std::vector<double>{1, 0, 0}));
  program.Update({{"passes", 2}});
  std::vector<double> samples;
  program.Replay(
      {.on_progress = [&](const Sample& at) { samples.push_back(at.monitor("first")); }});
  EXPECT_THAT(samples, ElementsAre(1, 2, 5));
  EXPECT_THAT(x.Read<double>(), ElementsAre(-4, 1, 5));
}

class DriverFailureTest : public WatchedDaemonTest {
 protected:
  // Tells whether the client saw an error.
  bool RunFailing(int call) {
    const ScopedVariable fail("REPRISE_SIM_FAIL", "*:" + std::to_string(call));
    try {
      Start({"--slice", "1h"});  // so that the calls are the same each time
    } catch (const Error& error) {
      EXPECT_THAT(error.message(), ContainsRegex("status 1"));
      return true;
    }
    std::optional<Session> session;
    try {
      Work(session.emplace(daemon_->Open()));
      return false;
    } catch (const Error& error) {
      EXPECT_THAT(error.code(), AnyOf(Code::kInternal, Code::kResourceExhausted));
      EXPECT_THAT(error.message(), ContainsRegex("(cu[A-Z]|radix_sort).*: "));
    }
    Work(session ? *session : daemon_->Open());
    return true;
  }
};

TEST_F(DriverFailureTest, EachFailureGivesACleanErrorAndLeaksNothing) {
  Start({"--slice", "1h"});
  Work(daemon_->Open());
  daemon_.reset();
  const int64_t calls = Driver().calls;
  int errors = 0;
  for (int call = 1; call <= calls && !HasFailure(); ++call) {
    SCOPED_TRACE("call " + std::to_string(call));
    errors += RunFailing(call);
    daemon_.reset();
    const sim::Stats left = Driver();
    EXPECT_EQ(left.allocations + left.modules + left.graphs + left.executables + left.streams, 0)
        << sim::FormatStats(left);
  }
  // The rest release something, or have a way round.
  EXPECT_GE(errors, calls / 2);
}

}  // namespace
}  // namespace reprise::test
