// What it costs to steer a solver: updating it, cancelling it, sharing its device and watching it.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/run.h"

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
void MeasureUpdate(Run& run, const Graph& cg) {
  const Session& session = run.session;
  const int rounds = run.Size(1001, 11);
  const Arguments arguments = Uploaded(session, LinearSystem(Poisson(32), 1000)).arguments;
  // It also keeps the code compiled and loaded.
  const Executable solver = cg.Instantiate(arguments, run.options.loop_mode);
  const auto tolerance = [](int round) { return Arguments{{"rtol", 1e-8 * (round + 2)}}; };

  std::vector<double> round_trips, updates, instantiations;
  for (int round = 0; round < rounds; ++round) {
    session.Synchronize();  // Waits for the last round's executable to go.
    round_trips.push_back(Microseconds([&] { session.Synchronize(); }));
    updates.push_back(Microseconds([&] { solver.UpdateAndWait(tolerance(round)); }));
    Executable fresh;
    instantiations.push_back(
        Microseconds([&] { fresh = cg.Instantiate(arguments, run.options.loop_mode); }));
  }
  session.Synchronize();
  const double queued = Microseconds([&] {
    for (int round = 0; round < rounds; ++round) solver.Update(tolerance(round));
    session.Synchronize();
  });
  Require(solver.Describe().instantiations == 1, "an update was not in place");

  const double round_trip = Median(round_trips);
  run.report.further_targets.push_back(
      {"updating a parameter", session.backend(), "µs", Median(updates) - round_trip,
       "instantiating", Median(instantiations) - round_trip, Limit{Limit::kAtMost, 0.2}, Limit{},
       absl::StrFormat("less a round trip of %.0f µs; %.0f µs when queued", round_trip,
                       queued / rounds)});
}

void MeasureCancel(Run& run, const Graph& short_passes) {
  const Executable endless = short_passes.Instantiate(
      {{"passes", std::numeric_limits<int64_t>::max()}}, run.options.loop_mode);
  std::vector<double> latencies;
  for (int round = 0; round < run.Size(51, 2); ++round) {
    const BackgroundReplay replay = endless.Start();
    // The delay varies, so that cancels fall all over a time slice.
    replay.WaitFor(std::chrono::microseconds(20'000 + 197 * round));
    Result result;
    latencies.push_back(Microseconds([&] {
      replay.Cancel();
      result = replay.Await();
    }));
    Require(result.reason == Reason::kCancelled, result.summary());
  }
  run.report.further_targets.push_back(
      {.what = "the slowest cancel of a loop of short passes",
       .backend = run.session.backend(),
       .unit = "ms",
       .reprise = std::ranges::max(latencies) / 1e3,
       .must = {Limit::kAtMost, 20},
       .note = absl::StrFormat("median %.2f ms", Median(latencies) / 1e3)});
}

// The endless loop is large enough to fill the device.
void MeasureVisit(Run& run, const Graph& short_passes) {
  const Session neighbour = Session::Open({.address = run.session.address()});
  const Executable endless = neighbour.Load(kShortPasses)
                                 .Instantiate({{"n", run.Size(1 << 18, 64)},
                                               {"passes", std::numeric_limits<int64_t>::max()}},
                                              run.options.loop_mode);
  const BackgroundReplay replay = endless.Start();
  std::vector<double> visits;
  for (int round = 0; round < run.Size(51, 2); ++round) {
    Require(!replay.WaitFor(std::chrono::microseconds(5'000 + 197 * round)),
            "the endless loop ended");
    visits.push_back(Microseconds([&] {
      const Executable visitor = short_passes.Instantiate({}, run.options.loop_mode);
      Require(visitor.Replay().ok(), "a visitor's replay failed");
      visitor.Destroy();
      run.session.Synchronize();
    }));
  }
  replay.Cancel();
  replay.Await();
  run.report.further_targets.push_back(
      {.what = "the slowest instantiate, replay and destroy beside an endless loop",
       .backend = run.session.backend(),
       .unit = "ms",
       .reprise = std::ranges::max(visits) / 1e3,
       .must = {Limit::kAtMost, 100},
       .note = absl::StrFormat("median %.2f ms", Median(visits) / 1e3)});
}

// Times replays that start from zero in `x`, in turn without and with streaming.
void MeasureStreaming(Run& run, const std::string& name, const Executable& executable) {
  const Buffer x = executable.GetBuffer("x"), zeros = run.session.Zeros<double>({x.size()});
  Result result;
  const auto replay = [&](const ReplayOptions& options) {
    x.CopyFrom(zeros);
    run.session.Synchronize();
    const double time = Microseconds([&] { result = executable.Replay(options); });
    return time / result.iterations;
  };

  int64_t samples = 0, dropped = 0;
  std::vector<double> silent, streamed;
  for (int round = 0; round < run.Size(15, 1); ++round) {
    silent.push_back(replay({}));
    streamed.push_back(replay({.on_progress = [&](const Sample&) { ++samples; }}));
    dropped += result.dropped_samples;
  }
  run.report.further_targets.push_back(
      {"streaming every sample of " + name, run.session.backend(), "µs", Median(streamed),
       "streaming none", Median(silent), Limit{Limit::kBelow, 1.05}, Limit{},
       absl::StrFormat("%d of %d samples dropped", dropped, samples + dropped)});
}

}  // namespace

void ControlRows(Run& run) {
  const Graph cg = run.Example(run.session, "cg"), short_passes = run.session.Load(kShortPasses);
  MeasureUpdate(run, cg);
  MeasureCancel(run, short_passes);
  MeasureVisit(run, short_passes);

  const LinearSystem system(Poisson(run.Size(128, 32)), run.Size(2000, 20));
  const Executable solver =
      cg.Instantiate(Uploaded(run.session, system).arguments, run.options.loop_mode);
  solver.Update({{"rtol", 0.0}});
  MeasureStreaming(run, "cg.txtpb, " + Count(system.n) + " unknowns", solver);
  MeasureStreaming(
      run, "a loop of short passes",
      short_passes.Instantiate({{"passes", run.Size(20'000, 200)}}, run.options.loop_mode));
}

}  // namespace reprise::bench
