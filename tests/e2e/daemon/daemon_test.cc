// The daemon as a program: its socket and its code cache.

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A private daemon without input exits as soon as it has listened.
Outcome ListenOnce(const std::vector<std::string>& flags) {
  std::vector<std::string> command = {DaemonPath(), "--private", "--backend", DaemonBackend()};
  command.insert(command.end(), flags.begin(), flags.end());
  return RunProgram(command);
}

// Runs one small program on a new daemon, and tells how often that had to compile.
int64_t CompilationsWith(const std::string& cache) {
  const Daemon daemon({"--cache-dir", cache});
  for (int session = 0; session < 2; ++session) {
    const Executable counter = daemon.Open()
                                   .Load("buffers { name: 'c' } nodes { compute: 'c += 1' }")
                                   .Instantiate({{"c", session}}, LoopModeUnderTest());
    counter.Replay();
    EXPECT_THAT(Read(counter, "c"), ElementsAre(session + 1));
  }
  return daemon.Status().compilations;
}

TEST(DaemonTest, TheDefaultSocketIsTheUsersAloneAndGoesOnSigterm) {
  // Its folder has a path that is short enough for a socket.
  const Daemon neighbour;
  const fs::path folder = neighbour.socket().parent_path();
  const fs::path socket = folder / "reprise.sock";
  Process daemon({DaemonPath(), "--backend", DaemonBackend()}, {{"XDG_RUNTIME_DIR", folder}});
  ASSERT_TRUE(Eventually([&] { return fs::is_socket(socket); }));
  EXPECT_EQ(fs::status(socket).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  daemon.Signal(SIGTERM);
  EXPECT_EQ(daemon.Wait().status, 0);
  EXPECT_FALSE(fs::exists(socket));
}

TEST(DaemonTest, ALiveSocketIsNotTakenOverButADeadOneIs) {
  const Daemon first;
  const Outcome refused = ListenOnce({"--listen", first.address()});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("another daemon is listening"));
  EXPECT_EQ(first.Status().backend, DaemonBackend());

  first.Kill();
  ASSERT_TRUE(fs::is_socket(first.socket()));
  const Outcome replaced = ListenOnce({"--listen", first.address()});
  EXPECT_EQ(replaced.status, 0) << replaced.err;
  EXPECT_EQ(replaced.out, "ready\n");
}

TEST(DaemonTest, TcpNeedsInsecure) {
  const Outcome refused = ListenOnce({"--listen", "127.0.0.1:0"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--insecure"));
  EXPECT_EQ(ListenOnce({"--listen", "127.0.0.1:0", "--insecure"}).out, "ready\n");
}

TEST(DaemonTest, CodeIsCachedAcrossDaemonsAndADamagedEntryIsAMiss) {
  const Scratch scratch;
  const std::string cache = scratch.Path("cache");
  EXPECT_EQ(CompilationsWith(cache), 1);
  EXPECT_EQ(CompilationsWith(cache), 0);
  for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
    std::fstream file(entry.path(), std::ios::in | std::ios::out | std::ios::binary);
    file.seekp(static_cast<std::streamoff>(entry.file_size() / 2)) << "damage";
  }
  EXPECT_EQ(CompilationsWith(cache), 1);
  EXPECT_EQ(CompilationsWith(cache), 0);

  // Code that others could have put there is never run.
  fs::permissions(cache, fs::perms::all);
  EXPECT_EQ(CompilationsWith(cache), 1);
}

}  // namespace
}  // namespace reprise::test
