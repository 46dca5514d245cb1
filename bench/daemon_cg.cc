#include "bench/daemon_cg.h"

#include <string>

#include "absl/strings/str_cat.h"

namespace reprise::bench {

Arguments Upload(const Session& session, const Poisson& problem, Buffer* x) {
  *x = session.Zeros<double>({problem.n});
  const Csr a = {problem.n, problem.n, problem.row_offsets, problem.columns, problem.values};
  return {{"A", session.Upload(a)},
          {"b", session.Upload(problem.b)},
          {"x", *x},
          {"rtol", Poisson::kTolerance},
          {"max_iterations", problem.max_iterations}};
}

DaemonMeasurement MeasureDaemon(const Session& session, const Graph& cg, const Poisson& problem,
                                LoopMode mode) {
  const Buffer zeros = session.Zeros<double>({problem.n});
  const int64_t bytes_before = GetStatus(session.address()).device_bytes;
  Buffer x;
  const Executable solver = cg.Instantiate(Upload(session, problem, &x), mode);

  Result result;
  int64_t samples = 0;
  const ReplayOptions options = {.on_progress = [&](const Sample&) { ++samples; }};
  std::vector<double> replay_times, client_times;
  for (int i = 0; i < kSolves; ++i) {
    x.CopyFrom(zeros);
    session.Synchronize();
    samples = 0;
    client_times.push_back(Microseconds([&] { result = solver.Replay(options); }));
    replay_times.push_back(result.seconds * 1e6);
  }

  const int iterations = static_cast<int>(result.iterations);
  const double residual = problem.RelativeResidual(x.Read<double>());
  const std::string note = absl::StrCat(Name(result.loops.at(0).mode), ", ", samples, " samples");
  return {
      {{"Reprise", Median(replay_times) / iterations, iterations, residual, note},
       {"Reprise, with round trip", Median(client_times) / iterations, iterations, residual, note}},
      GetStatus(session.address()).device_bytes - bytes_before};
}

}  // namespace reprise::bench
