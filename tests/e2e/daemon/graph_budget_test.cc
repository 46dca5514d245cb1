// Checking and planning take memory in proportion to the text, and count against the limits.

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

class GraphBudgetTest : public WatchedDaemonTest {
 protected:
  // `#` in `text` counts from 0.
  static std::string Times(int count, const std::string& text) {
    std::string all;
    for (int k = 0; k < count; ++k) all += absl::StrReplaceAll(text, {{"#", absl::StrCat(k)}});
    return all;
  }

  static std::string Computing(const std::string& statements) {
    return "buffers [{ name: 'x' shape: 'n' }, { name: 'y' shape: 'n' }] nodes { compute: '" +
           statements + "' }";
  }

  // Written out, each level doubles what is inside it.
  static std::string Chain(int depth, const std::string& inner, const std::string& low = "0") {
    return Times(depth, "(" + low + " < ") + inner + Times(depth, " < 2)");
  }

  // The most that the daemon has ever held.
  int64_t PeakMebibytes() const {
    std::ifstream status(absl::StrCat("/proc/", daemon_->pid(), "/status"));
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    int64_t kibibytes = 0;
    EXPECT_TRUE(status >> kibibytes);
    return kibibytes >> 10;
  }

  void ExpectGrowthBelow([[maybe_unused]] int64_t mebibytes,
                         [[maybe_unused]] int64_t before) const {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    EXPECT_LT(PeakMebibytes() - before, mebibytes);
#endif
  }
};

TEST_F(GraphBudgetTest, WhatIsUsedTwiceIsNotCopied) {
  Start();
  const Session session = daemon_->Open();
  const int64_t before = PeakMebibytes();
  session.Load(Computing(Times(100, "y[i] += " + Chain(10, "x[i]") + ";")));
  // Each sum needs a guard that is made of all the conditions before it.
  const std::string choice = "sum(x[k# // 1] for k# in range(n)) if " + Chain(4, "x[i]") + " else ";
  session.Load(Computing(Times(4, "y[i] = " + Times(60, choice) + "0;")));
  ExpectGrowthBelow(40, before);
}

TEST_F(GraphBudgetTest, ASharedPartIsStillEvaluatedOnlyWhereItIsNeeded) {
  Start();
  const Session session = daemon_->Open();
  const Executable program =
      session
          .Load(
              Computing("y[i] = 1 if i > 0 and 0 < x[i - 1] * sum(x[k] * x[k] + x[k // 1] for k in "
                        "range(n)) - x[i] * x[i] < 20 > 1 // i else " +
                        Chain(3, "x[i] - 2") + " - 1"))
          .Instantiate({{"x", session.Upload(std::vector<double>{1, 2, 3})}}, LoopModeUnderTest());
  program.Replay();
  EXPECT_THAT(Read(program, "y"), ElementsAre(-1, 1, 0));
}

TEST_F(GraphBudgetTest, AGraphThatOutgrowsItsTextIsRefused) {
  Start();
  const Session session = daemon_->Open();
  const int64_t before = PeakMebibytes();
  EXPECT_THAT(
      [&] { session.Load(Computing(Times(200, "y[i] += " + Chain(9, "x[i]", "0 < n") + ";"))); },
      Fails(Code::kInvalidArgument, "MiB for a description of its size"));
  // Each size is made of the one before.
  std::string diagonals = "t0 = diag(R);";
  for (int k = 0; k < 2000; ++k) absl::StrAppend(&diagonals, "t", k + 1, " = diag(R[t", k, "]);");
  EXPECT_THAT(
      [&] {
        session.Load("buffers { name: 'R' shape: ['n', 'm'] type: I64 }" + Computing(diagonals));
      },
      Fails(Code::kInvalidArgument, "for a description of its size"));
  ExpectGrowthBelow(100, before);
  session.Load(Computing(Times(2000, "x += y;")));
}

TEST_F(GraphBudgetTest, TheWorkEndsWithItsClient) {
  Start();
  const int64_t before = PeakMebibytes();
  {
    // To its end, this would take ten times what it has when the client is killed.
    const Process client(
        {CliPath(), "check", "--server", daemon_->address(),
         scratch_.Write(
             "long.txtpb",
             Computing("") + Times(2000, "nodes { compute: '" + Times(100, "x += y;") + "' }"))});
    ASSERT_TRUE(Eventually([&] { return PeakMebibytes() > before + 40; }));
  }
  ASSERT_TRUE(Eventually([&] { return daemon_->Status().sessions == 0; }));
  ExpectGrowthBelow(300, before);
}

TEST_F(GraphBudgetTest, ALoadedGraphIsChargedUntilItGoes) {
  for (const char* flag : {"--max-session-memory", "--max-memory"}) {
    const bool of_session = flag == std::string("--max-session-memory");
    Start({flag, "8MiB", of_session ? "--max-memory" : "--max-session-memory", "1GiB"});
    const Session session = daemon_->Open();
    const int64_t before = PeakMebibytes();
    EXPECT_THAT([&] { session.Load(Computing(Times(100'000, "x += y;"))); },
                Fails(Code::kResourceExhausted, flag));
    std::vector<Graph> graphs;
    const auto load = [&] { graphs.push_back(session.Load(Computing(Times(100, "x += y;")))); };
    EXPECT_THAT(
        [&] {
          for (int k = 0; k < 1000; ++k) load();
        },
        Fails(Code::kResourceExhausted, flag));
    EXPECT_GT(graphs.size(), 8);
    ExpectGrowthBelow(16, before);
    EXPECT_THAT([&] { session.Zeros<uint8_t>({1 << 20}); }, Fails(Code::kResourceExhausted, flag));
    graphs.clear();
    EXPECT_EQ(session.Zeros<uint8_t>({8 << 20}).size(), 8 << 20);
  }
}

}  // namespace
}  // namespace reprise::test
