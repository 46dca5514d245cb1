// Compilations that nobody waits for any more, and compilers that die.

#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

// Its daemon has one slot, and a compiler that first runs the script "before", once.
class CompileTest : public ::testing::Test {
 protected:
  std::string Compiler() const {
    std::filesystem::create_directory(files_.Path("tmp"));
    std::string path = files_.Write("c++", R"sh(#!/bin/sh
        cd "${0%/*}"
        case "$*" in *-shared*) ! mv before ran 2>/dev/null || . ./ran ;; esac
        cd "$OLDPWD"
        exec "$REPRISE_CXX" "$@")sh");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  void MakeItHang() const {
    std::filesystem::remove(files_.Path("pid"));
    files_.Write("before", R"(: >"$TMPDIR/object.o"; echo $$ >new; mv new pid; exec sleep 600)");
  }
  [[nodiscard]] bool Hangs() const {
    return Eventually([&] { return std::filesystem::exists(files_.Path("pid")); });
  }
  bool NothingIsLeft() const {
    return kill(std::stoi(files_.Read("pid")), 0) != 0 &&
           std::filesystem::is_empty(files_.Path("tmp"));
  }

  std::vector<std::string> Cli(std::vector<std::string> words) const {
    words.push_back(graph_);
    return daemon_.Cli(words);
  }

  const Scratch files_;
  const std::string graph_ = files_.Write("c.txtpb", kCounter);
  LastingDaemon daemon_{{"--cxx", Compiler(), "--cache-dir", "", "--max-compiles", "1", "--grace",
                         "0", "--allow-kernels"},
                        {{"TMPDIR", files_.Path("tmp")}}};
};

TEST_F(CompileTest, ItEndsWithItsClientAndAnotherThatWaitedGoesOn) {
  MakeItHang();
  const Process first(Cli({"run"}));
  ASSERT_TRUE(Hangs());
  Process second(Cli({"run"}));
  ASSERT_TRUE(Eventually([&] { return daemon_.Status().sessions == 2; }));
  first.Signal(SIGKILL);
  EXPECT_EQ(second.Wait().status, 0);
  EXPECT_TRUE(NothingIsLeft());
}

TEST_F(CompileTest, OneThatWaitsForASlotOrForTheSameCodeEndsWithItsClient) {
  MakeItHang();
  const Process first(Cli({"run"}));
  ASSERT_TRUE(Hangs());
  for (const char* description : {kCounter, kLongPass}) {
    const Process waiting({CliPath(), "run", files_.Write("other.txtpb", description), "--server",
                           daemon_.address()});
    ASSERT_TRUE(Eventually([&] { return daemon_.Status().sessions == 2; }));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // to get as far as waiting
    waiting.Signal(SIGKILL);
    EXPECT_TRUE(Eventually([&] { return daemon_.Status().sessions == 1; }));
  }
  first.Signal(SIGKILL);
  EXPECT_TRUE(Eventually([&] { return NothingIsLeft(); }));
}

TEST_F(CompileTest, OneCtrlCEndsIt) {
  for (const auto& words : std::vector<std::vector<std::string>>{
           {"run"}, {"run", "--sweep=passes=1,2"}, {"submit", "job"}}) {
    MakeItHang();
    Process client(Cli(words));
    ASSERT_TRUE(Hangs());
    client.Signal(SIGINT);
    const Outcome outcome = client.Wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("interrupted"));
    EXPECT_TRUE(Eventually([&] { return NothingIsLeft() && daemon_.Status().sessions == 0; }));
  }
}

TEST_F(CompileTest, ShutdownEndsItAlsoInAWorker) {
  MakeItHang();
  const Graph graph = daemon_.Open({.kernels = true}).Load(kCounter);
  const std::jthread operator_thread([&] {
    if (Hangs()) daemon_.process().Signal(SIGTERM);
  });
  EXPECT_THAT([&] { graph.Instantiate(); }, Fails(Code::kUnavailable));
  EXPECT_TRUE(NothingIsLeft());
}

TEST_F(CompileTest, ShutdownLeavesNothingBehind) {
  MakeItHang();
  Process client(Cli({"run"}));
  ASSERT_TRUE(Hangs());
  daemon_.process().Signal(SIGTERM);
  EXPECT_EQ(daemon_.process().Wait().status, 0);
  EXPECT_TRUE(NothingIsLeft());
  EXPECT_EQ(client.Wait().status, 1);
}

TEST_F(CompileTest, ACompilerThatDiesInSilenceHasItsCauseNamed) {
  const Graph graph = daemon_.Open().Load(kCounter);
  files_.Write("before", "kill -KILL $$");
  EXPECT_THAT([&] { graph.Instantiate(); }, Fails(Code::kResourceExhausted, "signal 9 (Killed)"));
  files_.Write("before", "exit 7");
  EXPECT_THAT([&] { graph.Instantiate(); }, Fails(Code::kInternal, "status 7"));
}

}  // namespace
}  // namespace reprise::test
