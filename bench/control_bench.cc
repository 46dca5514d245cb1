// What it costs to steer a solver: updating it, cancelling it and watching it.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/benchmark_main.h"
#include "bench/daemon_cg.h"

namespace reprise::bench {
namespace {

constexpr char kShortPasses[] = R"graph(
  params { name: "passes" i64: 1 }
  params { name: "n" i64: 1024 }
  buffers { name: "x" shape: "n" }
  nodes {
    loop {
      nodes { compute: "x = 0.5 * x + 1; total = sum(x)" }
      min_iterations: "1"
      max_iterations: "passes"
      monitors { name: "total" value: "total" }
    }
  }
)graph";

// The three calls take turns, so that drift in the round trip cancels out of the differences.
void MeasureUpdate(const Session& session, const Graph& cg) {
  constexpr int kRounds = 1001;
  Buffer x;
  const Arguments arguments = Upload(session, Poisson(32), &x);
  const Executable solver = cg.Instantiate(arguments);  // Keeps the code compiled and loaded.
  const auto tolerance = [](int round) { return Arguments{{"rtol", 1e-8 * (round + 2)}}; };

  std::vector<double> round_trips, updates, instantiations;
  for (int round = 0; round < kRounds; ++round) {
    session.Synchronize();  // Waits for the last round's executable to go.
    round_trips.push_back(Microseconds([&] { session.Synchronize(); }));
    updates.push_back(Microseconds([&] { solver.UpdateAndWait(tolerance(round)); }));
    Executable fresh;
    instantiations.push_back(Microseconds([&] { fresh = cg.Instantiate(arguments); }));
  }
  session.Synchronize();
  const double queued = Microseconds([&] {
    for (int round = 0; round < kRounds; ++round) solver.Update(tolerance(round));
    session.Synchronize();
  });
  if (solver.Describe().instantiations != 1) throw std::runtime_error("an update was not in place");

  const double round_trip = Median(round_trips);
  const double update = Median(updates) - round_trip;
  const double instantiate = Median(instantiations) - round_trip;
  absl::PrintF("\nUpdating a parameter of cg.txtpb, 1,024 unknowns (medians of %d)\n", kRounds);
  absl::PrintF("  round trip                    %9.1f us\n", round_trip);
  absl::PrintF("  instantiate, less round trip  %9.1f us\n", instantiate);
  absl::PrintF("  update, less round trip       %9.1f us, %.2f of instantiate\n", update,
               update / instantiate);
  absl::PrintF("  update, queued with its message %7.1f us (mean)\n", queued / kRounds);
}

void MeasureCancel(const Graph& short_passes) {
  constexpr int kRounds = 51;
  const Executable endless =
      short_passes.Instantiate({{"passes", std::numeric_limits<int64_t>::max()}});
  std::vector<double> latencies;
  for (int round = 0; round < kRounds; ++round) {
    const BackgroundReplay replay = endless.Start();
    // The delay varies, so that cancels fall all over a slice.
    replay.WaitFor(std::chrono::microseconds(20'000 + 197 * round));
    Result result;
    latencies.push_back(Microseconds([&] {
      replay.Cancel();
      result = replay.Await();
    }));
    if (result.reason != Reason::kCancelled) throw std::runtime_error(result.summary());
  }
  absl::PrintF("\nFrom Cancel() to the result, on a loop of short passes (%d times)\n", kRounds);
  absl::PrintF("  median %.2f ms, longest %.2f ms\n", Median(latencies) / 1e3,
               std::ranges::max(latencies) / 1e3);
}

// Times replays that start from zero in `x`, in turn without and with streaming.
void MeasureStreaming(const Session& session, const char* name, const Executable& executable) {
  constexpr int kRounds = 15;
  const Buffer x = executable.GetBuffer("x"), zeros = session.Zeros<double>({x.size()});
  Result result;
  const auto replay = [&](const ReplayOptions& options) {
    x.CopyFrom(zeros);
    session.Synchronize();
    const double time = Microseconds([&] { result = executable.Replay(options); });
    return time / result.iterations;
  };

  int64_t samples = 0, dropped = 0;
  std::vector<double> silent, streamed;
  for (int round = 0; round < kRounds; ++round) {
    silent.push_back(replay({}));
    streamed.push_back(replay({.on_progress = [&](const Sample&) { ++samples; }}));
    dropped += result.dropped_samples;
  }
  absl::PrintF("\nStreaming every sample of %s, %d passes (medians of %d)\n", name,
               result.iterations, kRounds);
  absl::PrintF(
      "  %.3f us a pass without, %.3f with: %+.1f%%; %d samples arrived, %d were dropped\n",
      Median(silent), Median(streamed), 100 * (Median(streamed) / Median(silent) - 1), samples,
      dropped);
}

void Run(const Session& session, const Graph& cg) {
  const Graph short_passes = session.Load(kShortPasses);
  MeasureUpdate(session, cg);
  MeasureCancel(short_passes);

  Buffer x;
  const Executable solver = cg.Instantiate(Upload(session, Poisson(128), &x));
  solver.Update({{"rtol", 0.0}, {"max_iterations", 2000}});
  MeasureStreaming(session, "cg.txtpb, 16,384 unknowns", solver);
  MeasureStreaming(session, "a loop of short passes",
                   short_passes.Instantiate({{"passes", 20'000}}));
}

}  // namespace
}  // namespace reprise::bench

int main(int argc, char** argv) {
  return reprise::bench::BenchmarkMain(argc, argv, "times update, cancel and streaming",
                                       reprise::bench::Run);
}
