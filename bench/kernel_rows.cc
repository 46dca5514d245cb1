// Loops of a user's own small kernels, where all the time is the graph's overhead.
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/ladder/small_kernels.h"
#include "bench/run.h"

namespace reprise::bench {
namespace {

constexpr char kHandBuilt[] = "a hand-built while graph";

std::string DescriptionOf(const SmallKernelLoop& loop) {
  std::string nodes;
  for (int step = 0; step < loop.kernels; ++step) {
    absl::StrAppendFormat(&nodes, R"graph(
      nodes {
        kernel {
          module: "small" entry: "small_step" grid: "%d" block: "%d"
          args { read_write: "x" } args { scalar: "n" } args { scalar: "%d" }
        }
      })graph",
                          SmallKernelLoop::kBlocks, SmallKernelLoop::kThreads, step);
  }
  return absl::StrFormat(R"graph(
    buffers { name: "x" shape: "n" type: U32 }
    modules { name: "small" cuda_source: "%s" }
    nodes { loop { %s max_iterations: "%d" } })graph",
                         absl::CEscape(kSmallKernelSource), nodes, loop.passes);
}

std::vector<uint32_t> AnswerOf(const SmallKernelLoop& loop) {
  std::vector<uint32_t> x(SmallKernelLoop::kItems);
  for (int launch = 0; launch < loop.passes * loop.kernels; ++launch) {
    for (uint32_t i = 0; i < x.size(); ++i) x[i] = 5 * x[i] + i + launch % loop.kernels;
  }
  return x;
}

void MeasureKernelLoop(Run& run, const SmallKernelLoop& loop, Row& row) {
  const Session session = Session::Open({.address = run.session.address(), .kernels = true});
  const Buffer x = session.Zeros<uint32_t>({SmallKernelLoop::kItems});
  const Buffer zeros = session.Zeros<uint32_t>({SmallKernelLoop::kItems});
  // A loop of `kernel` nodes cannot be resident.
  const LoopMode mode =
      run.options.loop_mode == LoopMode::kResident ? LoopMode::kAuto : run.options.loop_mode;
  const Executable executable = session.Load(DescriptionOf(loop)).Instantiate({{"x", x}}, mode);
  row.note = Name(executable.Replay().loops.at(0).mode);
  std::vector<double> times(kSolves);
  for (double& time : times) {
    x.CopyFrom(zeros);
    time = 1e6 * executable.Replay().seconds;
  }
  const std::vector<uint32_t> answer = AnswerOf(loop);
  Require(x.Read<uint32_t>() == answer, "Reprise's answer is wrong for " + row.what);
  row.reprise = Median(times) / loop.passes;

  const Measurement baseline = run.Try(kHandBuilt, [&] {
    std::vector<uint32_t> theirs;
    const double microseconds = MeasureWhileGraph(loop, theirs);
    Require(theirs == answer, "the answer is wrong");
    return Measurement{.microseconds_per_iteration = microseconds / loop.passes};
  });
  row.baseline = baseline.microseconds_per_iteration;
}

}  // namespace

void KernelRows(Run& run) {
  for (const int kernels : {4, 50}) {
    Row row = {.what = absl::StrCat("a loop of ", kernels, " small `kernel` nodes"),
               .backend = "cuda",
               .unit = "µs",
               .baseline_name = kHandBuilt,
               .must = {Limit::kAtMost, 1.15},
               .note = "needs a GPU"};
    if (run.gpu()) MeasureKernelLoop(run, {kernels, run.Size(2000, 3)}, row);
    run.report.targets.push_back(row);
  }
}

}  // namespace reprise::bench
