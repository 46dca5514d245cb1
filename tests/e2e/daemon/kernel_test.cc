// The `kernel` node: a client's own CUDA.
#include <chrono>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>

#include "absl/strings/substitute.h"
#include "tests/harness/harness.h"
#include "tests/harness/workers.h"

namespace reprise::test {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pointwise;

constexpr char kSource[] = R"(
extern "C" __global__ void add(double* x, double by, long long n) {
  long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  if (i < n) x[i] += by;
}
extern "C" __global__ void scale(double* x, double by, long long n) {
  long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  if (i < n) x[i] *= by;
}
extern "C" __global__ void reverse(double* x, int n) {
  extern __shared__ double tile[];
  int i = threadIdx.y * blockDim.x + threadIdx.x;
  tile[i] = x[i];
  __syncthreads();
  x[i] = tile[n - 1 - i];
}
extern "C" __global__ void poke(double* x, long long at) { x[at] = 1; }
extern "C" __global__ void spin(double* x) {
  while (*(volatile double*)x == 0) {
  }
}
)";

constexpr char kEach[] = R"(
  grid: "(n + 31) // 32" block: "32"
  args { read_write: "x" } args { scalar: "by" } args { scalar: "n" })";
constexpr char kOnce[] = R"(grid: "1" block: "1" args { read_write: "x" })";

std::string Kernel(const std::string& entry, const std::string& rest = kEach) {
  return absl::Substitute(R"(kernel { module: "mine" entry: "$0" $1 })", entry, rest);
}

class KernelTest : public SessionTest {
 protected:
  void SetUp() override {
    if (BackendUnderTest() == "cpu") GTEST_SKIP() << "the CPU back end runs no `kernel` node";
    session_ = SharedDaemon().Open({.kernels = true});
  }

  // A graph of one node over a vector x, with the module "mine" in a file beside it.
  Graph LoadNode(const std::string& node, const std::string& file = "mine.cu") const {
    return session_.LoadFile(files_.Write("graph.txtpb", absl::Substitute(R"(
      params { name: "n" i64: 2 }
      params { name: "by" f64: 2 }
      buffers { name: "x" shape: "n" }
      modules { name: "mine" file: "$0" }
      nodes { name: "step" $1 })",
                                                                          file, node)));
  }

  // Runs `harm`, which ends session_, while two other clients are counting: one in the daemon's own
  // context, and one in another worker.
  void BesideOtherClients(const std::function<void()>& harm) const {
    std::vector<pid_t> workers;
    ASSERT_TRUE(Eventually([&] { return (workers = WorkersOf(SharedDaemon())).size() == 1; }));
    std::vector<std::pair<Executable, BackgroundReplay>> others;
    for (const bool kernels : {false, true}) {
      const Executable counter = Instantiate(SharedDaemon().Open({.kernels = kernels}).Load(R"(
        buffers { name: "x" }
        nodes { loop { nodes { compute: "x += 1" } max_iterations: "1 << 60" } })"));
      others.emplace_back(counter, counter.Start());
    }
    ASSERT_TRUE(SharedDaemon().Runs(2));
    harm();
    EXPECT_TRUE(Eventually([&] { return ProcessState(std::to_string(workers[0])).pid == 0; }));
    for (const auto& [counter, replay] : others) {
      replay.Cancel();
      const Result result = replay.Await();
      EXPECT_EQ(result.reason, Reason::kCancelled);
      EXPECT_THAT(Read(counter, "x"), ElementsAre(result.iterations));
    }
  }

  Scratch files_;
  std::string source_ = files_.Write("mine.cu", kSource);
};

std::vector<double> Roots(std::vector<double> values) {
  for (double& value : values) value = std::sqrt(value);
  return values;
}

TEST_F(KernelTest, HeronFindsSquareRoots) {
  std::vector<double> a(300);
  std::iota(a.begin(), a.end(), 0.25);
  const Executable heron = Instantiate(LoadExample("custom.txtpb"), {{"a", Upload(a)}});
  EXPECT_TRUE(heron.Replay().converged());
  EXPECT_THAT(Read(heron, "x"), Pointwise(DoubleNear(1e-12), Roots(a)));
}

TEST_F(KernelTest, TheCommandLineOpensASessionForKernels) {
  const std::string graph = ExamplePath("custom.txtpb");
  const std::string in = "a=" + files_.Write("a.txt", "2\n9\n100\n");
  const std::string out = "x=" + files_.Path("x.txt");
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), CliPath());
    const Outcome outcome = RunProgram(words, {{"REPRISE_SERVER", SharedDaemon().address()}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  };
  const auto written = [&] {
    std::istringstream text(files_.Read("x.txt"));
    return std::vector(std::istream_iterator<double>(text), {});
  };
  run({"run", graph, "--in", in, "--out", out});
  EXPECT_THAT(written(), Pointwise(DoubleNear(1e-12), Roots({2, 9, 100})));

  run({"submit", "heron", graph, "--in", in});
  run({"update", "heron", "--in", "a=" + files_.Write("b.txt", "3\n16\n")});
  run({"replay", "heron"});
  run({"get", "heron", "--out", out});
  run({"destroy", "heron"});
  EXPECT_THAT(written(), Pointwise(DoubleNear(1e-12), Roots({3, 16})));
}

TEST_F(KernelTest, RunsInLoopsAndBranchesHoweverTheReplayIsSliced) {
  const std::string node = absl::Substitute(R"(loop {
    max_iterations: "5"
    nodes { branch {
      condition: "iteration % 2 == 0"
      then_nodes { $0 }
      else_nodes { $1 }
      else_nodes { loop { max_iterations: "2" nodes { $0 } } }
      else_nodes { $1 }
    } }
    nodes { compute: "x -= 1" }
  })",
                                            Kernel("add"), Kernel("scale"));
  std::vector<double> expected = {1, 2, 3};
  for (double& x : expected) {
    for (int pass = 0; pass < 5; ++pass) x = (pass % 2 == 0 ? x + 2 : (2 * x + 4) * 2) - 1;
  }
  for (const char* slice : {"1h", "0s"}) {
    const Daemon daemon({"--slice", slice});
    session_ = daemon.Open({.kernels = true});
    const Executable executable = Instantiate(LoadNode(node), {{"x", Upload({1, 2, 3})}});
    EXPECT_EQ(executable.Replay().iterations, 5);
    EXPECT_EQ(Read(executable, "x"), expected) << slice;
  }
}

TEST_F(KernelTest, TakesSharedMemoryTwoAxesAndANarrowScalar) {
  const Executable reverse = Instantiate(LoadNode(Kernel("reverse", R"(
    grid: "1" block: "2" block: "n // 2" shared_bytes: "8 * n"
    args { read_write: "x" } args { scalar: "n" type: I32 })")),
                                         {{"x", Upload({1, 2, 3, 4, 5, 6})}});
  reverse.Replay();
  EXPECT_THAT(Read(reverse, "x"), ElementsAre(6, 5, 4, 3, 2, 1));
}

TEST_F(KernelTest, IsUpdatedToOtherSizesAnEmptyGridAndAnotherKernel) {
  const Executable executable = Instantiate(LoadNode(Kernel("add")));
  executable.Replay();
  EXPECT_THAT(Read(executable, "x"), ElementsAre(2, 2));

  EXPECT_EQ(executable.UpdateAndWait({{"n", 70}, {"by", 3}}).path, UpdatePath::kInPlace);
  executable.Replay();
  EXPECT_EQ(Read(executable, "x"), std::vector(70, 3.0));

  executable.Update({{"n", 0}});
  EXPECT_TRUE(executable.Replay().ok());
  EXPECT_THAT(Read(executable, "x"), IsEmpty());

  executable.Update(LoadNode(Kernel("scale")), {{"n", 33}, {"x", 5}});
  executable.Replay();
  EXPECT_EQ(Read(executable, "x"), std::vector(33, 15.0));
}

TEST_F(KernelTest, WrongArgumentsNameTheNodeAndTheCause) {
  const auto message = [&](const std::string& node) -> std::string {
    try {
      Instantiate(LoadNode(node));
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), Code::kInvalidArgument) << error.message();
      EXPECT_THAT(error.message(), HasSubstr("node \"step\""));
      return error.message();
    }
    return "no error";
  };
  EXPECT_THAT(message(Kernel("add", kOnce)), AllOf(HasSubstr("3 "), HasSubstr("argument")));
  EXPECT_THAT(message(Kernel("reverse", kOnce + std::string(R"( args { scalar: "n" })"))),
              AllOf(HasSubstr("bytes"), HasSubstr(" 4"), HasSubstr(" 8")));
  EXPECT_THAT(message(Kernel("missing")), HasSubstr("\"missing\""));
}

TEST_F(KernelTest, CompilerErrorsHaveTheirLines) {
  files_.Write("bad.cu", "\nextern \"C\" __global__ void add(double* x) {\n  *x = typo;\n}\n");
  EXPECT_THAT([&] { Instantiate(LoadNode(Kernel("add", kOnce), "bad.cu")); },
              ::testing::ThrowsMessage<Error>(AllOf(HasSubstr("\"mine\""), HasSubstr("typo"),
                                                    ::testing::ContainsRegex("[(:]3[):]"))));
  EXPECT_TRUE(Instantiate(LoadNode(Kernel("add"))).Replay().ok());
}

TEST_F(KernelTest, AnOrdinarySessionChecksAndExplainsButDoesNotRunThem) {
  session_ = SharedDaemon().Open();
  const Graph graph = LoadNode(Kernel("add"));
  EXPECT_THAT(graph.Explain().text, HasSubstr("add"));
  const auto says_how = Fails(Code::kFailedPrecondition, "the option `kernels`");
  EXPECT_THAT([&] { Instantiate(graph); }, says_how);
  const Executable safe = Instantiate(R"(buffers { name: "x" } nodes { compute: "x += 1" })");
  EXPECT_THAT([&] { safe.UpdateAndWait(graph, {}); }, says_how);
}

TEST_F(KernelTest, AFailureJustBeforeAKernelKeepsItFromRunning) {
  const Executable guarded = Instantiate(
      LoadNode(R"(compute: "k = n - 2; k = 1 // k" } nodes { after: "step" )" + Kernel("add")));
  EXPECT_THAT([&] { guarded.Replay(); }, Fails(Code::kOutOfRange, "division by zero"));
  EXPECT_THAT(Read(guarded, "x"), ElementsAre(0, 0));
}

TEST_F(KernelTest, AnIllegalAddressEndsItsSessionAlone) {
  const Executable wild = Instantiate(
      LoadNode(Kernel("poke", kOnce + std::string(R"( args { scalar: "17592186044416" })"))));
  BesideOtherClients([&] {
    const auto says_so = Fails(Code::kAborted, "illegal memory access");
    EXPECT_THAT([&] { wild.Replay(); }, says_so);
    EXPECT_THAT([&] { session_.Synchronize(); }, says_so);
  });
}

TEST_F(KernelTest, AStuckKernelEndsItsSessionAloneAfterACancel) {
  const Executable stuck = Instantiate(LoadNode(Kernel("spin", kOnce)));
  BesideOtherClients([&] {
    const BackgroundReplay replay = stuck.Start();
    // A replay that is cancelled before it begins launches nothing.
    EXPECT_FALSE(replay.WaitFor(1s));
    replay.Cancel();
    const auto says_so = Fails(Code::kAborted, "a kernel was stuck 2 s after a cancel");
    EXPECT_THAT([&] { replay.Await(); }, says_so);
    EXPECT_THAT([&] { session_.Synchronize(); }, says_so);
  });
}

TEST_F(KernelTest, AStuckKernelEndsItsSessionAfterATimeLimit) {
  const Executable stuck = Instantiate(LoadNode(Kernel("spin", kOnce)));
  EXPECT_THAT([&] { TimeLimitCutsShort(stuck); },
              Fails(Code::kAborted, "a kernel was stuck 2 s after the time limit"));
}

TEST_F(KernelTest, PtxThatDoesNotLoadShowsTheDriversLog) {
  files_.Write("bad.ptx", ".version 8.0\n.target sm_75\nnonsense\n");
  EXPECT_THAT(
      [&] { Instantiate(LoadNode(Kernel("seven", kOnce), "bad.ptx")); },
      Fails(Code::kInvalidArgument, BackendUnderTest() == "cuda" ? "line 3" : "not an image"));
}

TEST_F(KernelTest, LoadsPtxAndCubin) {
  if (BackendUnderTest() != "cuda") GTEST_SKIP() << "only a GPU runs PTX or a cubin";
  files_.Write("mine.ptx", R"(
    .version 8.0
    .target sm_75
    .address_size 64
    .visible .entry seven(.param .u64 x) {
      .reg .b64 %address;
      .reg .f64 %value;
      ld.param.u64 %address, [x];
      mov.f64 %value, 7.0;
      st.f64 [%address], %value;
      ret;
    })");
  const Executable from_ptx = Instantiate(LoadNode(Kernel("seven", kOnce), "mine.ptx"));
  from_ptx.Replay();
  EXPECT_THAT(Read(from_ptx, "x"), ElementsAre(7, 0));

  // A cubin fits one architecture, so the GPU is asked for its own, and the daemon's NVRTC makes
  // it.
  files_.Write("ask.cu", R"(extern "C" __global__ void ask(double* x) { *x = __CUDA_ARCH__; })");
  const Executable ask = Instantiate(LoadNode(Kernel("ask", kOnce), "ask.cu"));
  ask.Replay();
  const std::string architecture = std::to_string(std::lround(Read(ask, "x")[0]) / 10);
  const Outcome cubin = RunProgram(
      {"/bin/sh", "-c", R"("$0" --nvrtc "$1" < "$2")", DaemonPath(), architecture, source_});
  ASSERT_EQ(cubin.status, 0) << cubin.err;
  files_.Write("mine.cubin", cubin.out);
  const Executable from_cubin = Instantiate(LoadNode(Kernel("add"), "mine.cubin"));
  from_cubin.Replay();
  EXPECT_THAT(Read(from_cubin, "x"), ElementsAre(2, 2));
}

TEST(KernelOnTheCpuTest, IsUnimplementedInEverySession) {
  const Daemon daemon({"--backend", "cpu"});
  for (const bool kernels : {false, true}) {
    const Graph graph = daemon.Open({.kernels = kernels}).LoadFile(ExamplePath("custom.txtpb"));
    EXPECT_THAT([&] { graph.Instantiate({{"n", 3}, {"a", 2}}); },
                Fails(Code::kUnimplemented, "kernel"));
  }
}

TEST(KernelsForbiddenTest, TheCommandLineChecksAndExplainsButDoesNotRun) {
  const Daemon daemon({"--allow-kernels=false"});
  const auto run = [&](const std::string& command) {
    return RunProgram(
        {CliPath(), command, ExamplePath("custom.txtpb"), "--server", daemon.address()});
  };
  EXPECT_EQ(run("check").status, 0);
  EXPECT_THAT(run("explain").out, HasSubstr("heron"));
  const Outcome refused = run("run");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--allow-kernels"));
}

}  // namespace
}  // namespace reprise::test
