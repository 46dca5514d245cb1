// The command line, as a user runs it.
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "client/formats/array_file.h"
#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;
using Words = std::vector<std::string>;

// Adds `step` to x until it reaches `goal`.
constexpr std::string_view kCounter = R"(
  name: "counter"
  params { name: "step" f64: 1 }
  params { name: "goal" f64: 3 }
  params { name: "cap" i64: 1000000000000000 }
  buffers { name: "x" }
  nodes {
    name: "count"
    loop {
      nodes { compute: "x += step" }
      until: "x >= goal"
      max_iterations: "cap"
      monitors { name: "left" value: "goal - x" }
    }
  })";

// A result is on standard output, and a failure on standard error.
MATCHER_P2(ExitsSaying, status, text, "") {
  *result_listener << "status " << arg.status << "\nout: " << arg.out << "\nerr: " << arg.err;
  const std::string& said = status == 0 || status == 3 ? arg.out : arg.err;
  return arg.status == status && said.find(text) != said.npos;
}

std::vector<json> Lines(const Outcome& outcome) {
  std::vector<json> lines;
  std::istringstream out(outcome.out);
  for (std::string line; std::getline(out, line);) lines.push_back(json::parse(line));
  return lines;
}

Words Keys(const json& object) {
  Words keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

class CliTest : public ::testing::Test {
 protected:
  // `@` in a word stands for the scratch folder.
  Words Command(Words words) const {
    for (std::string& word : words) {
      const size_t at = word.starts_with('/') ? word.npos : word.find('@');
      if (at != word.npos) word.replace(at, 1, files_.Path(""));
    }
    words.insert(words.begin(), CliPath());
    return words;
  }
  Environment OnDaemon() const { return {{"REPRISE_SERVER", daemon_->address()}}; }
  Outcome Cli(const Words& words) const { return RunProgram(Command(words), OnDaemon()); }

  // The one object that a command prints with --json.
  json Json(Words words, int status = 0) const {
    words.emplace_back("--json");
    const Outcome outcome = Cli(words);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 1) << outcome.out;
    return json::parse(outcome.out);
  }

  template <typename T = double>
  std::vector<T> Values(const std::string& file, size_t rank = 0) const {
    return std::get<std::vector<T>>(
        formats::ReadArray(files_.Path(file), formats::Dense<T>(rank)).values);
  }
  bool Exists(const std::string& file) const { return std::filesystem::exists(files_.Path(file)); }

  // For a test that counts what the daemon holds, or names a session.
  void UseOwnDaemon(const Words& flags = {}) { daemon_ = &own_.emplace(flags); }

  Scratch files_;
  std::optional<Daemon> own_;
  const Daemon* daemon_ = &SharedDaemon();
  const std::string cg_ = ExamplePath("cg.txtpb");
  const std::string counter_ = files_.Write("counter.txtpb", kCounter);
  const std::string matrix_ = files_.Write("a.mtx",
                                           "%%MatrixMarket matrix coordinate real symmetric\n3 3 "
                                           "5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n");
};

auto Near(double value) { return DoubleNear(value, 1e-9); }

TEST_F(CliTest, SolvesAMatrixFileOnAPrivateDaemon) {
  const Outcome outcome = RunProgram(Command({"run", cg_, "--in", "A=@a.mtx", "--set", "b=1",
                                              "--out", "x=@x.npy", "--backend", DaemonBackend()}));
  EXPECT_THAT(outcome, ExitsSaying(0, "CONVERGED after 2 iterations"));
  EXPECT_THAT(outcome.out, EndsWith(" on " + DaemonBackend() + ")\n"));
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(Values("x.npy", 1), ElementsAre(Near(1.5), Near(2), Near(1.5)));
}

TEST_F(CliTest, SaysWhyAutoPickedTheCpu) {
  const Outcome outcome = RunProgram(Command({"run", counter_}));
  EXPECT_THAT(outcome.out,
              ::testing::AnyOf(EndsWith("on cuda)\n"), EndsWith("on cpu, as there is no GPU)\n")));
}

TEST_F(CliTest, JsonHasTheKeysOfTheContract) {
  const json result = Json({"run", counter_, "--loop-mode", "host"});
  EXPECT_THAT(Keys(result), UnorderedElementsAre("reason", "iterations", "monitors", "seconds",
                                                 "backend", "instantiations", "updates", "loops"));
  EXPECT_EQ(result["reason"], "CONVERGED");
  EXPECT_EQ(result["backend"], DaemonBackend());
  EXPECT_EQ(result["loops"],
            json::parse(R"([{"name": "count", "mode": "host", "reason": "CONVERGED",
      "iterations": 3, "total_iterations": 3, "monitors": {"left": 0}}])"));
}

TEST_F(CliTest, EveryStopReasonExitsWithThreeAndWritesTheOutputs) {
  json result = Json({"run", counter_, "--set", "cap=2e0", "--out", "x=@x.txt"}, 3);
  EXPECT_EQ(result["reason"], "MAX_ITERATIONS");
  EXPECT_EQ(result["stopped_in"], "count");
  EXPECT_EQ(files_.Read("x.txt"), "2\n");

  result = Json({"run", counter_, "--set", "step=-inf", "--out", "x=@x.txt"}, 3);
  EXPECT_EQ(result["reason"], "NON_FINITE");
  EXPECT_EQ(result["monitors"]["left"], "Infinity");
  EXPECT_EQ(files_.Read("x.txt"), "-inf\n");

  result =
      Json({"run", counter_, "--set", "goal=inf", "--timeout", "50ms", "--out", "x=@x.txt"}, 3);
  EXPECT_EQ(result["reason"], "TIMED_OUT");
  EXPECT_THAT(Values("x.txt"), ElementsAre(result["iterations"].get<double>()));
}

TEST_F(CliTest, CtrlCCancelsAndStillWritesTheOutputs) {
  UseOwnDaemon();
  Process run(Command({"run", counter_, "--sweep", "goal=inf,1", "--out", "x=@{value}.npy",
                       "--plot", "@{value}.svg", "--json"}),
              OnDaemon());
  ASSERT_TRUE(daemon_->Runs(1));
  run.Signal(SIGINT);
  const Outcome outcome = run.Wait();
  ASSERT_THAT(outcome, ExitsSaying(3, "CANCELLED"));
  EXPECT_THAT(Values("inf.npy"), ElementsAre(json::parse(outcome.out)["iterations"].get<double>()));
  EXPECT_THAT(files_.Read("inf.svg"), HasSubstr("CANCELLED"));
  EXPECT_FALSE(Exists("1.npy"));
}

TEST_F(CliTest, ASecondCtrlCQuits) {
  UseOwnDaemon();
  Process run(Command({"run", counter_, "--set", "goal=inf", "--out", "x=@x.npy"}), OnDaemon());
  ASSERT_TRUE(daemon_->Runs(1));
  kill(daemon_->pid(), SIGSTOP);  // so that cancelling never ends
  run.Signal(SIGINT);
  run.Signal(SIGTERM);  // two of one kind could merge
  const int status = run.Wait().status;
  kill(daemon_->pid(), SIGCONT);
  EXPECT_THAT(status, ::testing::AnyOf(128 + SIGINT, 128 + SIGTERM));
  EXPECT_FALSE(Exists("x.npy"));
}

TEST_F(CliTest, ConvertsInputsAndSettingsToTheirDeclarations) {
  const std::string graph = files_.Write("g.txtpb", R"txt(
    buffers { name: "A" shape: ["m", "m"] sparse: true type: F32 }
    buffers { name: "D" shape: ["k", "k"] type: I32 }
    buffers { name: "big" shape: "n" type: U64 }
    buffers { name: "total" type: I64 }
    nodes { compute: "total += sum(D)" })txt");
  files_.Write("a.csv", "left;right\r\n0,5;0\r\n0;2\r\n");
  EXPECT_THAT(Cli({"run", graph, "--in", "A=@a.csv", "--in", "D=@a.mtx", "--set", "n=2", "--set",
                   "big=18446744073709551615", "--set", "total=9007199254740993", "--out",
                   "A=@A.mtx", "--out", "big=@big.csv", "--out", "total=@total.npy"}),
              ExitsSaying(0, "COMPLETED"));
  EXPECT_EQ(files_.Read("A.mtx"),
            "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 0.5\n2 2 2\n");
  EXPECT_EQ(files_.Read("big.csv"), "18446744073709551615\n18446744073709551615\n");
  EXPECT_THAT(Values<int64_t>("total.npy"), ElementsAre(9007199254740995));
}

TEST_F(CliTest, MistakesOnTheCommandLineExitWithTwo) {
  const std::pair<Words, std::string> cases[] = {
      {{}, "Exit status"},
      {{"solve"}, "solve"},
      {{"run"}, "GRAPH is required"},
      {{"run", counter_, "--in", "x"}, "expected --in NAME=FILE"},
      {{"run", counter_, "--set", "x=b.npy"}, "for a file, use --in"},
      {{"run", counter_, "--set", "x=1", "--sweep", "x=2,3"}, "\"x\" is given twice"},
      {{"run", counter_, "--sweep", "x=2,3", "--history", "@h.csv"}, "put {value} in its name"},
      {{"run", counter_, "--timeout", "soon"}, "is not a time"},
      {{"run", counter_, "--loop-mode", "fast"}, "--loop-mode"},
      {{"run", counter_, "--device", "1"}, "for a private daemon"},
      {{"explain", counter_, "--dot", "--json"}, "excludes"},
      {{"get", "job"}, "--out is required"},
  };
  for (const auto& [words, text] : cases) EXPECT_THAT(Cli(words), ExitsSaying(2, text));
  EXPECT_THAT(Cli({"--version"}), ExitsSaying(0, std::string("reprise ") + reprise_version()));
}

TEST_F(CliTest, ErrorsExitWithOneAndNameTheCause) {
  files_.Write("b.txt", "1\n2\nthree\n");
  files_.Write("short.txt", "1\n2\n");
  const std::pair<Words, std::string> cases[] = {
      {{"run", "@none.txtpb"}, "none.txtpb"},
      {{"run", cg_, "--in", "A=@a.mtx"}, "\"b\""},
      {{"run", cg_, "--in", "A=@a.mtx", "--in", "b=@b.txt"}, "b.txt:3: \"three\" is not a number"},
      {{"run", cg_, "--in", "A=@a.mtx", "--in", "b=@short.txt"}, "n = 3"},
      {{"run", cg_, "--in", "a=@a.mtx"}, "no buffer \"a\"; it declares A, b, x"},
      {{"run", cg_, "--in", "rtol=@b.txt"}, "is a parameter"},
      {{"run", counter_, "--set", "cap=2.5"}, "cap"},
      {{"run", counter_, "--set", "gaol=2"}, "gaol"},
      // The rest would never end if they were noticed after the replay.
      {{"run", counter_, "--set", "goal=inf", "--out", "y=@y.npy"}, "no buffer \"y\""},
      {{"run", counter_, "--set", "goal=inf", "--out", "x=@x.bin"}, "must end in .npy"},
      {{"run", counter_, "--set", "goal=inf", "--history", "@no/h.csv"}, "No such file"},
      {{"run", counter_, "--set", "goal=inf", "--plot", "@p.png"}, "must end in .svg"},
  };
  for (const auto& [words, text] : cases) EXPECT_THAT(Cli(words), ExitsSaying(1, text));
}

TEST_F(CliTest, CheckAndExplainNeedNoData) {
  EXPECT_THAT(RunProgram(Command({"check", cg_})),
              ExitsSaying(0, "A: F64[n, n], sparse, required"));
  EXPECT_EQ(Json({"check", cg_})["params"]["max_iterations"], 100000);
  files_.Write("typo.txtpb", "buffers { name: \"x\" }\nnodes { compute: \"x = y\" }");
  EXPECT_THAT(Cli({"check", "@typo.txtpb"}), ExitsSaying(1, "typo.txtpb:2"));
  EXPECT_THAT(Cli({"explain", cg_}), ExitsSaying(0, "solve"));
  EXPECT_THAT(Cli({"explain", cg_, "--in", "A=@a.mtx", "--dot"}).out, StartsWith("digraph"));
  EXPECT_TRUE(Json({"explain", cg_}).is_object());
  EXPECT_THAT(
      Cli({"explain", cg_, "--ir"}).out,
      ::testing::ContainsRegex("^# array IR\n.*contract<ab,b->a>.*\n# element IR\n.*row_sum.*"
                               "\n# plan\n.*stage 0"));
}

TEST_F(CliTest, RecordsAndShowsTheSamples) {
  const Outcome outcome =
      Cli({"run", counter_, "--history", "@h.csv", "--plot", "@p.svg", "--progress"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("count: iteration "), Not(HasSubstr("\r"))));
  EXPECT_EQ(files_.Read("h.csv"),
            "loop,outer_iterations,iteration,monitor,value,dropped_before\n"
            "\"count\",,0,\"left\",3,0\n\"count\",,1,\"left\",2,0\n"
            "\"count\",,2,\"left\",1,0\n\"count\",,3,\"left\",0,0\n");
  EXPECT_THAT(files_.Read("p.svg"), AllOf(HasSubstr("counter: CONVERGED"), HasSubstr(">left<")));
}

TEST_F(CliTest, EveryPointOfASweepStartsFromTheSameBuffers) {
  const std::string graph = files_.Write("g.txtpb", R"(
    params { name: "k" f64: 0 }
    buffers { name: "bound" shape: ["2", "1"] }
    buffers { name: "filled" }
    buffers { name: "unbound" }
    nodes { compute: "filled += k; unbound += k; bound += filled + unbound" })");
  files_.Write("in.txt", "100\n200\n");
  const Outcome outcome =
      Cli({"run", graph, "--in", "bound=@in.txt", "--set", "filled=10", "--sweep", "k=1,2.5,1e0",
           "--out", "bound=@out{value}.txt", "--json"});
  ASSERT_THAT(outcome, ExitsSaying(0, ""));
  EXPECT_EQ(files_.Read("out1.txt"), "112\n212\n");
  EXPECT_EQ(files_.Read("out2.5.txt"), "115\n215\n");
  EXPECT_EQ(files_.Read("out1e0.txt"), "112\n212\n");
  const json last = Lines(outcome).at(2);
  EXPECT_EQ(last["instantiations"], 1);
  EXPECT_EQ(last["updates"], 2);
  EXPECT_EQ(last["sweep"], json({{"k", 1}}));
}

TEST_F(CliTest, ASweepTakesAFillOrAnExtent) {
  EXPECT_THAT(Cli({"run", counter_, "--sweep", "x=0,2"}),
              ExitsSaying(0, "x=2: CONVERGED after 1 iteration"));
  const std::string graph = files_.Write("g.txtpb", R"(
    buffers { name: "v" shape: "n" } buffers { name: "w" shape: "n" } nodes { compute: "v += w" })");
  EXPECT_THAT(Cli({"run", graph, "--set", "w=7", "--sweep", "n=1,3", "--out", "v=@v{value}.txt"}),
              ExitsSaying(0, ""));
  EXPECT_EQ(files_.Read("v3.txt"), "7\n7\n7\n");
}

TEST_F(CliTest, ASweepGoesOnAndExitsWithTheWorstStatus) {
  EXPECT_THAT(Cli({"run", counter_, "--sweep", "cap=1,5"}), ExitsSaying(3, "cap=5: CONVERGED"));
  const Outcome outcome = Cli({"run", counter_, "--sweep", "cap=1,2.5,5", "--json"});
  EXPECT_THAT(outcome, ExitsSaying(1, "cap=2.5: "));
  EXPECT_EQ(Lines(outcome).at(1)["iterations"], 3);
  const Outcome bad_first = Cli({"run", counter_, "--sweep", "cap=2.5,5", "--json"});
  EXPECT_THAT(bad_first, ExitsSaying(1, "cap=2.5: "));
  EXPECT_EQ(Lines(bad_first).at(0)["iterations"], 3);
}

TEST_F(CliTest, APlotOfAFileWithALatin1NameIsUtf8) {
  const std::string graph =
      files_.Write("w\xE4rme.txtpb", kCounter.substr(kCounter.find("params")));
  EXPECT_EQ(Cli({"run", graph, "--plot", "@p.svg"}).status, 0);
  EXPECT_THAT(files_.Read("p.svg"), HasSubstr("w\\xe4rme"));
}

TEST_F(CliTest, ANamedSessionKeepsItsStateBetweenCommands) {
  UseOwnDaemon();
  ASSERT_THAT(Cli({"submit", "job", counter_, "--set", "x=1"}), ExitsSaying(0, "job"));
  EXPECT_THAT(Cli({"submit", "job", counter_}), ExitsSaying(1, "job"));
  EXPECT_EQ(Json({"replay", "job"})["iterations"], 2);
  EXPECT_EQ(Json({"update", "job", "--set", "goal=7"})["path"], "IN_PLACE");
  EXPECT_EQ(Json({"replay", "job"})["iterations"], 4);

  std::string five(kCounter);
  five.replace(five.find("x += step"), 9, "x += 5 * step");
  EXPECT_TRUE(Json({"update", "job", files_.Write("five.txtpb", five), "--set", "goal=8"})
                  .contains("path"));
  EXPECT_THAT(Cli({"update", "job", cg_}), ExitsSaying(1, "update refused"));
  EXPECT_EQ(Json({"replay", "job"})["iterations"], 1);
  EXPECT_THAT(Cli({"get", "job", "--out", "x=@x.txt"}), ExitsSaying(0, "x.txt"));
  EXPECT_EQ(files_.Read("x.txt"), "12\n");

  const json listed = Json({"list"})["sessions"].at(0);
  EXPECT_EQ(listed["graph"], "counter");
  EXPECT_EQ(listed["replays"], 3);
  EXPECT_THAT(Cli({"list"}), ExitsSaying(0, "job   counter"));
  EXPECT_EQ(Json({"status"})["backend"], DaemonBackend());
  EXPECT_THAT(Cli({"destroy", "job"}), ExitsSaying(0, "destroyed job"));
  EXPECT_THAT(Cli({"replay", "job"}), ExitsSaying(1, "job"));
}

TEST_F(CliTest, CancelStopsTheReplayOfAnotherProcess) {
  UseOwnDaemon();
  ASSERT_THAT(Cli({"submit", "job", counter_, "--set", "goal=inf"}), ExitsSaying(0, ""));
  EXPECT_EQ(Json({"cancel", "job"})["was_running"], false);
  Process replay(Command({"replay", "job"}), OnDaemon());
  ASSERT_TRUE(daemon_->Runs(1));
  EXPECT_EQ(Json({"cancel", "job"})["was_running"], true);
  EXPECT_THAT(replay.Wait(), ExitsSaying(3, "CANCELLED"));
}

TEST_F(CliTest, AFailedSubmitLeavesNoSession) {
  UseOwnDaemon();
  EXPECT_THAT(Cli({"submit", "job", cg_, "--in", "A=@a.mtx"}), ExitsSaying(1, "\"b\""));
  EXPECT_THAT(Cli({"submit", "job", cg_, "--in", "A=@none.mtx"}), ExitsSaying(1, "none.mtx"));
  EXPECT_THAT(ListSessions(daemon_->address()), IsEmpty());
}

TEST_F(CliTest, CommandsLeaveNoBuffersInANamedSession) {
  UseOwnDaemon();
  files_.Write("b.txt", "1 2 3");
  ASSERT_THAT(Cli({"submit", "job", cg_, "--in", "A=@a.mtx", "--in", "b=@b.txt"}),
              ExitsSaying(0, ""));
  ASSERT_THAT(Cli({"replay", "job"}), ExitsSaying(0, ""));
  const int64_t before = daemon_->Status().device_bytes;
  EXPECT_THAT(Cli({"replay", "job", "--out", "b=@b.npy"}), ExitsSaying(0, ""));
  EXPECT_THAT(Cli({"get", "job", "--out", "b=@b.npy"}), ExitsSaying(0, ""));
  EXPECT_THAT(Cli({"update", "job", "--in", "b=@b.npy"}), ExitsSaying(0, ""));
  EXPECT_THAT(Cli({"update", "job", "--in", "b=@b.npy", "--set", "typo=1"}),
              ExitsSaying(1, "typo"));
  EXPECT_THAT(Cli({"update", "job", "--in", "b=@b.txt"}), ExitsSaying(0, ""));
  EXPECT_TRUE(Eventually([&] { return daemon_->Status().device_bytes == before; }));
}

TEST_F(CliTest, SaysHowToStartADaemonThatIsNotThere) {
  UseOwnDaemon();
  daemon_->Kill();
  // The dead daemon's folder is this test's own, and its path is short enough for a socket.
  const std::string folder = daemon_->socket().parent_path();
  EXPECT_THAT(RunProgram(Command({"list"}), {{"XDG_RUNTIME_DIR", folder}}),
              AllOf(ExitsSaying(1, folder + "/reprise.sock"), ExitsSaying(1, "`reprised`")));
  EXPECT_THAT(Cli({"submit", "job", counter_}),
              ExitsSaying(1, "reprised --listen " + daemon_->address()));
}

}  // namespace
}  // namespace reprise::test
