// What a client that is killed, or a pass that is cut short, leaves behind.

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/grpc/rig.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class LeftoversTest : public ::testing::Test {
 protected:
  // Kills the command once it has uploaded "a", and waits for "b".
  void KillInMidUpload(std::vector<std::string> words) const {
    const std::string pipe = files_.Path("pipe");
    mkfifo(pipe.c_str(), 0600);
    words.insert(words.end(), {"--in", "a=" + numbers_, "--in", "b=" + pipe});
    const Process client(daemon_.Cli(words));
    int writer = -1;
    ASSERT_TRUE(
        Eventually([&] { return (writer = open(pipe.c_str(), O_WRONLY | O_NONBLOCK)) >= 0; }));
    client.Signal(SIGKILL);
    close(writer);
  }

  const Scratch files_;
  const std::string numbers_ = files_.Write("a.txt", "1 2 3");
  const std::string description_ =
      std::string(kCounter) + "buffers [{ name: 'a' shape: '3' }, { name: 'b' shape: '3' }]";
  const std::string graph_ = files_.Write("g.txtpb", description_);
  const LastingDaemon daemon_{{"--allow-kernels"}};
};

TEST_F(LeftoversTest, AKilledSubmitFreesTheNameAndAKilledUpdateItsUpload) {
  KillInMidUpload({"submit", "job", graph_});
  EXPECT_TRUE(Eventually([&] { return ListSessions(daemon_.address()).empty(); }));
  const Outcome submitted = RunProgram({CliPath(), "submit", "job", graph_, "--set", "a=0", "--set",
                                        "b=0", "--server", daemon_.address()});
  ASSERT_EQ(submitted.status, 0) << submitted.err;

  const int64_t before = daemon_.Status().device_bytes;
  KillInMidUpload({"update", "job", graph_});
  EXPECT_TRUE(Eventually([&] { return daemon_.Status().device_bytes == before; }));
  EXPECT_THAT(Read(daemon_.Open({.name = "job"}).Executables().at(0), "a"), ElementsAre(0, 0, 0));
}

TEST_F(LeftoversTest, ExecutablesAndWhatTheyUseOutliveABrokenStream) {
  for (const bool kernels : {false, true}) {
    std::optional<Proxy> line(daemon_.socket());
    const Session session = Session::Open(
        {.address = line->address(), .name = "job", .create = true, .kernels = kernels});
    const Buffer a = session.Upload(std::vector<double>{1, 2, 3});
    const Executable kept = session.Load(description_).Instantiate({{"a", a}, {"b", 0}});
    const int64_t before = daemon_.Status().device_bytes;
    const Buffer unused = session.Zeros<double>({1000});
    line.reset();
    EXPECT_TRUE(Eventually([&] { return daemon_.Status().device_bytes == before; }));
    EXPECT_THAT(Read(daemon_.Open({.name = "job"}).Executables().at(0), "a"), ElementsAre(1, 2, 3));
    DestroySession("job", daemon_.address());
  }
}

TEST_F(LeftoversTest, AnEmptySessionThatItsMakerClosedStaysThoughALaterClientIsKilled) {
  daemon_.Open({.name = "job", .create = true});
  std::optional<Proxy> line(daemon_.socket());
  const Buffer unused =
      Session::Open({.address = line->address(), .name = "job"}).Zeros<double>({9});
  line.reset();
  EXPECT_TRUE(Eventually([&] { return daemon_.Status().device_bytes == 0; }));
  EXPECT_THAT(daemon_.Open({.name = "job"}).Executables(), IsEmpty());
  EXPECT_THAT(ListSessions(daemon_.address()), SizeIs(1));
}

TEST_F(LeftoversTest, APassThatIsCutShortLeavesTheCallersArraysAlone) {
  for (const bool kernels : {false, true}) {
    const Executable sum = daemon_.Open({.kernels = kernels}).Load(kLongPass).Instantiate();
    std::vector<double> total = {-1};
    const BackgroundReplay replay = sum.Start(
        {.read = {{sum.GetBuffer("total"), total}}, .timeout = std::chrono::milliseconds(500)});
    EXPECT_TRUE(replay.Await().interrupted);
    EXPECT_THAT(total, ElementsAre(-1));
    EXPECT_TRUE(sum.Describe().interrupted);
  }
}

TEST_F(LeftoversTest, TheOutputOfAPassThatIsCutShortGoesBesideItsFile) {
  const std::string state = files_.Write("state.txt", "42\n");
  const auto own = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  std::filesystem::permissions(state, own);
  const Outcome outcome =
      RunProgram({CliPath(), "run", files_.Write("long.txtpb", kLongPass), "--in", "total=" + state,
                  "--out", "total=" + state, "--out", "total=" + files_.Path("new.npy.gz"),
                  "--timeout", "500ms", "--server", daemon_.address()});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr(state + ".partial"));
  EXPECT_EQ(files_.Read("state.txt"), "42\n");
  EXPECT_GT(std::stod(files_.Read("state.txt.partial")), 0);
  EXPECT_EQ(std::filesystem::status(state + ".partial").permissions(), own);
  EXPECT_FALSE(std::filesystem::exists(files_.Path("new.npy.gz")));
  EXPECT_TRUE(files_.Read("new.npy.gz.partial").starts_with("\x1f\x8b"));
}

TEST_F(LeftoversTest, SoDoesThatOfALaterGetUntilAReplayHasEnded) {
  const std::string state = files_.Write("state.txt", "42\n");
  const auto cli = [&](const std::vector<std::string>& words) {
    return RunProgram(daemon_.Cli(words)).status;
  };
  const std::string graph = files_.Write("pick.txtpb", R"(
    params { name: "at" i64: 5 }
    buffers [{ name: "x" shape: "1" }] nodes { compute: "x += 1 + x[at] * 0" })");
  ASSERT_EQ(cli({"submit", "job", graph, "--in", "x=" + state}), 0);
  EXPECT_EQ(cli({"replay", "job"}), 1);
  EXPECT_EQ(cli({"get", "job", "--out", "x=" + state}), 3);
  EXPECT_EQ(files_.Read("state.txt"), "42\n");
  EXPECT_TRUE(std::filesystem::exists(state + ".partial"));

  ASSERT_EQ(cli({"update", "job", "--set", "at=0", "--in", "x=" + state}), 0);
  EXPECT_EQ(cli({"replay", "job"}), 0);
  EXPECT_EQ(cli({"get", "job", "--out", "x=" + state}), 0);
  EXPECT_EQ(files_.Read("state.txt"), "43\n");
}

}  // namespace
}  // namespace reprise::test
