#include "client/doctor/checks.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "client/doctor/poisson.h"

namespace reprise::doctor {
namespace {

// Enough for many blocks on a GPU, and no multiple of their size.
constexpr int kItems = 100'003;
constexpr int kSide = 250;

// Pass k of the outer loop has k inner passes, and each of those adds 1 to x.
constexpr char kNested[] = R"graph(
  params { name: "passes" i64: 12 }
  buffers { name: "x" shape: "n" }
  nodes {
    name: "outer"
    loop {
      nodes {
        name: "inner"
        loop {
          nodes { compute: "x += 1" }
          max_iterations: "iteration + 1"
          monitors { name: "total" value: "sum(x)" }
        }
      }
      max_iterations: "passes"
    }
  }
)graph";

constexpr char kSort[] = R"graph(
  buffers { name: "key" shape: "n" type: I32 }
  buffers { name: "place" shape: "n" type: I32 }
  nodes { sort { keys { buffer: "key" } values: "place" } }
)graph";

constexpr char kScan[] = R"graph(
  buffers { name: "term" shape: "n" type: I64 }
  buffers { name: "total" shape: "n" type: I64 }
  nodes { scan { input: "term" output: "total" op: SUM } }
)graph";

constexpr char kKernel[] = R"graph(
  buffers { name: "x" shape: "n" type: I64 }
  modules {
    name: "mine"
    cuda_source: "extern \"C\" __global__ void add_index(long long* x, long long n) {"
                 "  long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;"
                 "  if (i < n) x[i] += i;"
                 "}"
  }
  nodes {
    loop {
      nodes {
        kernel {
          module: "mine" entry: "add_index" grid: "(n + 255) // 256" block: "256"
          args { read_write: "x" } args { scalar: "n" }
        }
      }
      until: "x[1] >= 5"
      max_iterations: "10"
    }
  }
)graph";

// `right(i)` is element i of the buffer.
template <typename T>
void RequireValues(const Executable& executable, const std::string& name, const auto& right,
                   double tolerance = 0) {
  const std::vector<T> values = executable.GetBuffer(name).Read<T>();
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (std::abs(static_cast<double>(values[i]) - right(i)) <= tolerance) continue;
    throw std::runtime_error(absl::StrCat("wrong answer: ", name, "[", i, "] is ", values[i],
                                          ", off by ", values[i] - right(i)));
  }
}

// Replays it; the answer is `scale` times the system's own.
std::string Solve(const Executable& cg, const Poisson& system, double scale = 1) {
  const Result result = cg.Replay();
  Require(result.converged(), result.summary());
  RequireValues<double>(cg, "x", [&](int64_t i) { return scale * system.solution[i]; }, 1e-7);
  return absl::StrCat("converged in ", result.iterations, " iterations");
}

std::string CheckSolve(const Trial& trial) {
  const Session session = trial.Open();
  const Poisson system(kSide, 5);
  return Solve(LoadCg(session).Instantiate(system.Upload(session), trial.mode), system);
}

std::string CheckTimeSlices(const Trial& trial) {
  constexpr int kInnerPasses = 12 * 13 / 2;
  const Executable nested = trial.Open().Load(kNested).Instantiate({{"n", kItems}}, trial.mode);
  const Result result = nested.Replay();
  Require(result.ok(), result.summary());
  const LoopResult inner = result.loop("inner");
  Require(inner.total_iterations == kInnerPasses && inner.monitor("total") == kInnerPasses * kItems,
          absl::StrCat("wrong answer: a total of ", inner.monitor("total"), " after ",
                       inner.total_iterations, " inner passes"));
  RequireValues<double>(nested, "x", [](int64_t) { return kInnerPasses; });
  return absl::StrCat(inner.total_iterations, " passes in ", result.iterations, " inner loops");
}

std::string CheckUpdate(const Trial& trial) {
  const Session session = trial.Open();
  const Poisson system(kSide, 5);
  Arguments arguments = system.Upload(session);
  arguments.emplace_back("max_iterations", 3);
  const Executable cg = LoadCg(session).Instantiate(arguments);
  const Result capped = cg.Replay();
  Require(capped.reason == Reason::kMaxIterations && capped.iterations == 3, capped.summary());

  std::vector<double> doubled = system.b;
  for (double& value : doubled) value *= 2;
  const Updated updated =
      cg.UpdateAndWait({{"b", session.Upload(doubled)}, {"max_iterations", 200}});
  Require(updated.path == UpdatePath::kInPlace, "the graph was rebuilt: " + updated.cause);
  Solve(cg, system, 2);
  return "a buffer and a parameter, in place";
}

std::string CheckSort(const Trial& trial) {
  std::vector<int32_t> keys(kItems), order(kItems);
  for (int i = 0; i < kItems; ++i) keys[i] = i * 7919 % 1009 - 500;
  std::iota(order.begin(), order.end(), 0);
  const Session session = trial.Open();
  const Executable sort = session.Load(kSort).Instantiate(
      {{"key", session.Upload(keys)}, {"place", session.Upload(order)}});
  sort.Replay();
  std::ranges::stable_sort(order, {}, [&](int32_t i) { return keys[i]; });
  RequireValues<int32_t>(sort, "key", [&](int64_t i) { return keys[order[i]]; });
  RequireValues<int32_t>(sort, "place", [&](int64_t i) { return order[i]; });
  return absl::StrCat(kItems, " pairs");
}

std::string CheckScan(const Trial& trial) {
  std::vector<int64_t> terms(kItems);
  std::iota(terms.begin(), terms.end(), 0);
  const Session session = trial.Open();
  const Executable scan = session.Load(kScan).Instantiate({{"term", session.Upload(terms)}});
  scan.Replay();
  RequireValues<int64_t>(scan, "total", [](int64_t i) { return i * (i + 1) / 2; });
  return absl::StrCat(kItems, " terms");
}

std::string CheckKernel(const Trial& trial) {
  const Executable loop = trial.Open(/*kernels=*/true).Load(kKernel).Instantiate({{"n", 1000}});
  const Result result = loop.Replay();
  RequireValues<int64_t>(loop, "x", [](int64_t i) { return 5 * i; });
  Require(result.converged(), result.summary());
  return "in a loop, in a worker process";
}

// Both are resident, so on a GPU each wants a grid whose blocks all run at once.
std::string CheckTwoSessions(const Trial& trial) {
  const Session session = trial.Open();
  const Poisson system(kSide, 5);
  const Executable cg = LoadCg(session).Instantiate(system.Upload(session), LoopMode::kResident);
  const Executable endless = trial.Open().Load(kNested).Instantiate(
      {{"n", kItems}, {"passes", int64_t{1} << 60}}, LoopMode::kResident);

  bool running = false;
  const BackgroundReplay replay =
      endless.Start({.on_progress = [&](const Sample&) { running = true; }});
  for (bool ended = false; !running && !ended;)
    ended = replay.WaitFor(std::chrono::milliseconds(1));
  Solve(cg, system);
  replay.Cancel();
  const Result result = replay.Await();
  Require(result.reason == Reason::kCancelled && !result.interrupted, result.summary());
  const int64_t passes = result.loop("inner").total_iterations;
  RequireValues<double>(endless, "x", [&](int64_t) { return passes; });
  return "a solve beside an endless loop, then a cancel";
}

}  // namespace

std::vector<Check> AllChecks() {
  std::vector<Check> checks;
  const auto in_each_mode = [&](Check check) {
    for (const LoopMode mode : {LoopMode::kWhile, LoopMode::kResident, LoopMode::kHost}) {
      check.mode = mode;
      checks.push_back(check);
    }
  };
  in_each_mode({"solve", CheckSolve});
  in_each_mode({.family = "slices", .run = CheckTimeSlices, .daemon_flags = {"--slice=0s"}});
  checks.push_back({"update", CheckUpdate});
  checks.push_back({"sort", CheckSort});
  checks.push_back({"scan", CheckScan});
  checks.push_back({.family = "kernel", .run = CheckKernel, .needs_kernels = true});
  checks.push_back({"sessions", CheckTwoSessions});
  in_each_mode({.family = "speed", .run = CheckSpeed, .timed = true});
  return checks;
}

}  // namespace reprise::doctor
