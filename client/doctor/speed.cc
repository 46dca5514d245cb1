// Times conjugate gradient, and asks the cost model what it expects.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "client/doctor/checks.h"
#include "client/doctor/poisson.h"

namespace reprise::doctor {
namespace {

// The seconds of the fastest of three replays of that many iterations, or of fewer if they are
// slow.
double FastestReplay(const Executable& cg, int64_t iterations, Result& result) {
  cg.Update({{"max_iterations", iterations}});
  double fastest = INFINITY, spent = 0;
  for (int round = 0; round < 3 && spent < 0.3; ++round) {
    result = cg.Replay();
    Require(result.iterations == iterations, result.summary());
    fastest = std::min(fastest, result.seconds);
    spent += result.seconds;
  }
  return fastest;
}

// Plain `auto` weighs every way, and a mode may have several, such as "resident, recomputing".
void AskTheModel(const Explanation& explanation, Timing& timing) {
  const auto plan = nlohmann::json::parse(explanation.json);
  timing.chosen = plan.at("loops").at(0).at("mode").get<std::string>() == timing.mode;
  for (const auto& [way, estimate] : plan.at("estimates").items()) {
    if (!way.starts_with(timing.mode)) continue;
    timing.model_microseconds =
        std::min(estimate.get<double>(), timing.model_microseconds.value_or(INFINITY));
  }
}

Timing TimeCg(const Session& session, const Graph& graph, int side, LoopMode mode) {
  const Poisson system(side, 4);
  Arguments arguments = system.Upload(session);
  arguments.emplace_back("rtol", 0.0);
  const Executable cg = graph.Instantiate(arguments, mode);

  // As many iterations as fit into 50 ms, but too few for the residual to vanish.
  constexpr int kFewest = 4;
  Result result;
  FastestReplay(cg, 0, result);  // Loads the code and touches the memory.
  const double none = FastestReplay(cg, 0, result);
  double all = FastestReplay(cg, kFewest, result);
  const auto iterations = static_cast<int64_t>(std::min(0.05 / all * kFewest, 2.0 * side));
  if (iterations > kFewest) all = FastestReplay(cg, iterations, result);

  const double first = system.Residual(std::vector<double>(system.b.size()));
  const double last = system.Residual(cg.GetBuffer("x").Read<double>());
  Require(last < first && std::abs(last - result.monitor("residual")) <= 1e-9 * first,
          absl::StrCat("wrong answer at ", system.a.rows, " unknowns: the residual went from ",
                       first, " to ", last, ", and is reported as ", result.monitor("residual")));

  Timing timing = {.unknowns = system.a.rows,
                   .mode = Name(mode),
                   .microseconds = 1e6 * (all - none) / result.iterations};
  AskTheModel(graph.Explain(arguments, LoopMode::kAuto), timing);
  return timing;
}

}  // namespace

std::string CheckSpeed(const Trial& trial) {
  const Session session = trial.Open();
  const Graph graph = LoadCg(session);
  for (const int side : {32, 256, 1024}) trial.record(TimeCg(session, graph, side, trial.mode));
  return "true residuals agree at three sizes";
}

}  // namespace reprise::doctor
