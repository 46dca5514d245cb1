// PageRank, heat flow and Newton's method, each as its example describes it.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bench/cuda_libraries.h"
#include "bench/eigen.h"
#include "bench/ladder/ladder.h"
#include "bench/run.h"
#include "bench/system.h"

namespace reprise::bench {
namespace {

// Infinite if a value is NaN.
double LargestDifference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b.at(i));
    if (std::isnan(difference)) return HUGE_VAL;
    largest = std::max(largest, difference);
  }
  return largest;
}

// The graph also prepares, and sorts the pages. A replay of one iteration is taken off for that.
Ranking RankOnDaemon(const Run& run, const SparseMatrix& links, std::string& mode) {
  const Csr csr = {links.n, links.n, links.row_offsets, links.columns, links.values};
  const Executable executable =
      run.Example(run.session, "pagerank")
          .Instantiate({{"links", run.session.Upload(csr)}, {"damping", RankProblem::kDamping}},
                       run.options.loop_mode);
  Result result;
  std::vector<double> times;
  for (int i = 0; i < kSolves; ++i) {
    executable.Update({{"tolerance", HUGE_VAL}});
    const Result once = executable.Replay();
    // The baselines bound the change of a pass, and the example the error that is left.
    constexpr double kDamping = RankProblem::kDamping;
    executable.Update({{"tolerance", RankProblem::kTolerance * kDamping / (1 - kDamping)}});
    result = executable.Replay();
    Require(result.converged() && once.iterations == 1, result.summary());
    times.push_back((result.seconds - once.seconds) * 1e6 / (result.iterations - 1));
  }
  mode = Name(result.loops.at(0).mode);

  Ranking ranking = {std::vector<double>(links.n), static_cast<int>(result.iterations),
                     Median(times) > 0 ? Median(times) : kNotMeasured};
  const std::vector<double> ranks = executable.GetBuffer("rank").Read<double>();
  const std::vector<int32_t> pages = executable.GetBuffer("page").Read<int32_t>();
  for (int i = 0; i < links.n; ++i) ranking.rank.at(pages[i]) = ranks[i];
  return ranking;
}

// A standing wave that is zero on the edges. A Jacobi pass only scales it, by `decay`.
struct Wave {
  explicit Wave(int n) : values(static_cast<size_t>(n) * n) {
    const double down = std::numbers::pi * (1 + std::floor(n / 32.0)) / (n - 1);
    const double across = std::numbers::pi * (1 + std::floor(n / 24.0)) / (n - 1);
    decay = (std::cos(down) + std::cos(across)) / 2;
    std::vector<double> row(n);
    for (int j = 0; j < n; ++j) row[j] = std::sin(across * j);
    for (size_t i = 0; i < row.size(); ++i) {
      const double height = std::sin(down * i);
      for (size_t j = 0; j < row.size(); ++j) values[i * n + j] = height * row[j];
    }
  }

  std::vector<double> values;
  double decay = 0;
};

// The median microseconds of a memcpy that all processors share.
double MeasureHostCopy(const std::vector<double>& from) {
  const int threads = Processors();
  std::vector<double> to(from.size()), times(kSolves);
  const auto copy_part = [&](int part) {
    const size_t begin = from.size() * part / threads, end = from.size() * (part + 1) / threads;
    std::memcpy(to.data() + begin, from.data() + begin, (end - begin) * sizeof(double));
  };
  for (double& time : times) time = Microseconds([&] { OnThreads(threads, copy_part); });
  Require(to == from, "the copy differs");
  return Median(times);
}

}  // namespace

void PageRankRows(Run& run) {
  const int edges = run.Size(10'000'000, 10'000);
  const SparseMatrix links = PowerLawGraph(edges / 10, edges);
  std::string mode;
  const Ranking ours = RankOnDaemon(run, links, mode);

  const std::string name = run.gpu() ? kCudaLibraries : kEigen;
  const Measurement baseline = run.Try(name, [&] {
    const RankProblem problem(links);
    const Ranking theirs = run.gpu() ? CudaLibrariesPageRank(problem) : EigenPageRank(problem);
    Require(std::abs(ours.iterations - theirs.iterations) <= 1 &&
                LargestDifference(ours.rank, theirs.rank) <= RankProblem::kTolerance,
            "the ranks differ from Reprise's");
    return Measurement{.microseconds_per_iteration = theirs.microseconds_per_iteration};
  });
  run.AddGpuTarget({.what = "pagerank.txtpb, " + Count(edges) + " edges",
                    .unit = "µs",
                    .reprise = ours.microseconds_per_iteration,
                    .baseline_name = name,
                    .baseline = baseline.microseconds_per_iteration,
                    .must = {Limit::kBelow, 1},
                    .aim = {Limit::kAtMost, 0.5},
                    .note = absl::StrCat(mode, baseline.note.empty() ? "" : "; ", baseline.note)},
                   kCudaLibraries);
}

void HeatRows(Run& run) {
  const int n = run.Size(8192, 48), passes = run.gpu() ? 100 : 10;
  Wave wave(n);
  const Buffer u = run.session.Upload(wave.values, {n, n});
  const Executable heat =
      run.Example(run.session, "heat")
          .Instantiate(
              {{"u", u}, {"n", n}, {"top", 0.0}, {"tolerance", 0.0}, {"max_iterations", passes}},
              run.options.loop_mode);
  Result result;
  std::vector<double> times(kSolves);
  for (double& time : times) {
    result = heat.Replay();
    time = result.seconds * 1e6 / passes;
  }
  const double scale = std::pow(wave.decay, kSolves * passes);
  for (double& value : wave.values) value *= scale;
  Require(LargestDifference(u.Read<double>(), wave.values) <= 1e-9 * scale,
          "the plate differs from the closed form");

  const size_t bytes = wave.values.size() * sizeof(double);
  const double copy = run.gpu() ? MeasureDeviceCopy(bytes) : MeasureHostCopy(wave.values);
  const auto rate = [&](double microseconds) { return 2e-3 * bytes / microseconds; };
  constexpr char kDeviceCopy[] = "a copy on the device";
  run.AddGpuTarget({.what = absl::StrCat("heat.txtpb, n = ", n, ", 16 bytes a cell"),
                    .unit = "GB/s",
                    .reprise = rate(Median(times)),
                    .baseline_name = run.gpu() ? kDeviceCopy : "memcpy on all processors",
                    .baseline = rate(copy),
                    .must = {Limit::kAtLeast, 0.7},
                    .aim = {Limit::kAtLeast, 0.9},
                    .note = Name(result.loops.at(0).mode)},
                   kDeviceCopy);
}

void BratuRows(Run& run) {
  const Graph graph = run.Example(run.session, "bratu");
  const Executable chosen = graph.Instantiate({}, run.options.loop_mode);
  const Executable host = graph.Instantiate({}, LoopMode::kHost);
  const Buffer zeros = run.session.Zeros<double>({host.GetBuffer("u").size()});
  Result result;
  const auto solve = [&](const Executable& executable) {
    executable.GetBuffer("u").CopyFrom(zeros);
    run.session.Synchronize();
    result = executable.Replay();
    Require(result.converged(), result.summary());
    return result.seconds * 1e6;
  };
  std::vector<double> chosen_times, host_times;
  for (int round = 0; round < run.Size(51, 1); ++round) {
    host_times.push_back(solve(host));
    chosen_times.push_back(solve(chosen));
  }
  Require(LargestDifference(chosen.GetBuffer("u").Read<double>(),
                            host.GetBuffer("u").Read<double>()) <= 1e-10,
          "the modes' answers differ");
  run.AddGpuTarget({.what = "bratu.txtpb, a whole solve",
                    .unit = "µs",
                    .reprise = Median(chosen_times),
                    .baseline_name = "host mode",
                    .baseline = Median(host_times),
                    .must = {Limit::kAtMost, 1.0 / 4},
                    .aim = {Limit::kAtMost, 1.0 / 8},
                    .note = Name(result.loops.at(0).mode)},
                   "host mode");
}

}  // namespace reprise::bench
