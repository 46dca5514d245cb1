// Conjugate gradient through the daemon, beside the same solver written in CUDA or with Eigen.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "bench/benchmark_main.h"
#include "bench/daemon_cg.h"
#include "bench/eigen_cg.h"
#include "bench/ladder/ladder.h"

ABSL_FLAG(std::vector<std::string>, sides,
          std::vector<std::string>({"32", "128", "256", "512", "1024", "4096"}),
          "the sides of the grids; a problem has side * side unknowns");
ABSL_FLAG(std::string, loop_mode, "auto", "auto, while, resident or host");

namespace reprise::bench {
namespace {

// Beyond this the nonzeros do not fit the baselines' 32-bit indices.
constexpr int kLargestSide = 16384;

int ParseSide(const std::string& text) {
  int side = 0;
  if (!absl::SimpleAtoi(text, &side) || side < 2 || side > kLargestSide) {
    throw std::invalid_argument(
        absl::StrFormat("--sides takes numbers from 2 to %d", kLargestSide));
  }
  return side;
}

LoopMode ParseLoopMode(std::string_view text) {
  for (LoopMode mode : {LoopMode::kAuto, LoopMode::kWhile, LoopMode::kResident, LoopMode::kHost}) {
    if (text == Name(mode)) return mode;
  }
  throw std::invalid_argument("--loop_mode takes auto, while, resident or host");
}

// Throws unless every row has the reference's answer, since a wrong solver's speed means nothing.
void PrintRows(const std::vector<Measurement>& rows, std::string_view reference_name) {
  const Measurement& reference = *std::ranges::find(rows, reference_name, &Measurement::name);
  absl::PrintF("  %-26s %12s %7s %10s %10s\n", "", "us/iteration", "ratio", "iterations",
               "residual");
  for (const Measurement& row : rows) {
    absl::PrintF("  %-26s %12.2f %7.2f %10d %10.2e  %s\n", row.name, row.microseconds_per_iteration,
                 row.microseconds_per_iteration / reference.microseconds_per_iteration,
                 row.iterations, row.relative_residual, row.note);
  }
  const double limit = 2 * std::max(reference.relative_residual, Poisson::kTolerance);
  for (const Measurement& row : rows) {
    if (!(row.relative_residual <= limit))
      throw std::runtime_error(row.name + " has a wrong answer");
  }
}

void PrintMemory(const Poisson& problem, int64_t device_bytes) {
  constexpr double kMiB = 1 << 20;
  const double temporaries = 3.0 * sizeof(double) * problem.n;
  absl::PrintF(
      "  device memory %.2f MiB: r, p and q take %.2f, and the rest is %.2f times the "
      "data's %.2f\n",
      device_bytes / kMiB, temporaries / kMiB, (device_bytes - temporaries) / problem.DataBytes(),
      problem.DataBytes() / kMiB);
}

void Run(const Session& session, const Graph& cg) {
  const LoopMode mode = ParseLoopMode(absl::GetFlag(FLAGS_loop_mode));
  const bool gpu = session.backend() == "cuda";
  if (gpu) absl::PrintF("Baselines on %s\n", LadderDevice());
  const std::string_view reference = gpu ? kUnrolledRung : "Eigen";
  absl::PrintF("Medians of %d solves; the ratio is to \"%s\".\n", kSolves, reference);

  for (const std::string& side : absl::GetFlag(FLAGS_sides)) {
    const Poisson problem(ParseSide(side));
    absl::PrintF("\n%d unknowns\n", problem.n);
    auto [rows, device_bytes] = MeasureDaemon(session, cg, problem, mode);
    const std::vector baselines = gpu ? MeasureLadder(problem) : std::vector{MeasureEigen(problem)};
    rows.insert(rows.end(), baselines.begin(), baselines.end());
    PrintRows(rows, reference);
    PrintMemory(problem, device_bytes);
  }
  if (!gpu) absl::PrintF("\nThe GPU rows were not run.\n");
}

}  // namespace
}  // namespace reprise::bench

int main(int argc, char** argv) {
  // Before anything else runs: Eigen is built for these, and may share template code with the rest.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    std::fputs("error: this benchmark needs a processor with AVX2 and FMA\n", stderr);
    return 1;
  }
  return reprise::bench::BenchmarkMain(argc, argv, "times conjugate gradient", reprise::bench::Run);
}
