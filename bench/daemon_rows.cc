// What the daemon itself costs: a round trip, a large write, many clients and instantiation.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bench/echo.h"
#include "bench/ladder/ladder.h"
#include "bench/run.h"
#include "bench/system.h"
#include "os/scoped_folder.h"
#include "os/scoped_variable.h"

namespace reprise::bench {
namespace {

constexpr char kTiny[] = R"(
  params { name: "a" f64: 0 }
  buffers { name: "x" shape: "8" }
  nodes { compute: "x[i] = a + i" })";

// The median GB/s of writing `values` until the daemon has them. They change before each write.
double WriteRate(const Session& session, std::vector<double>& values) {
  const Buffer buffer = session.Upload(values);
  std::vector<double> times(kSolves);
  for (double& time : times) {
    for (double& value : values) ++value;
    session.Synchronize();
    time = Microseconds([&] {
      buffer.Write(values);
      session.Synchronize();
    });
  }
  Require(buffer.Read<double>() == values, "the buffer differs from what was written");
  return 1e-3 * sizeof(double) * values.size() / Median(times);
}

// A session and a connection of its own, with cg.txtpb ready to run.
class Client {
 public:
  Client(const Run& run, const LinearSystem& system)
      : session_(Session::Open({.address = run.session.address()})),
        uploaded_(session_, system),
        solver_(
            run.Example(session_, "cg").Instantiate(uploaded_.arguments, run.options.loop_mode)) {}

  // Solves from zero, in one round trip.
  std::vector<double> Solve() const {
    std::vector<double> x(uploaded_.x.size());
    uploaded_.Restart();
    solver_.Replay({.read = {{uploaded_.x, x}}});
    return x;
  }

 private:
  Session session_;
  Uploaded uploaded_;
  Executable solver_;
};

// The solves a second of the first `count` clients together. Each must give `answer`, bit for bit.
double Throughput(const std::vector<Client>& clients, int count, std::chrono::milliseconds time,
                  const std::vector<double>& answer) {
  std::vector<int> solves(count);
  const auto end = std::chrono::steady_clock::now() + time;
  const auto solve_until_end = [&](int client) {
    do {
      Require(clients[client].Solve() == answer, "the clients' answers differ");
      ++solves[client];
    } while (std::chrono::steady_clock::now() < end);
  };
  const double microseconds = Microseconds([&] { OnThreads(count, solve_until_end); });
  return 1e6 * std::reduce(solves.begin(), solves.end()) / microseconds;
}

void RequireSolves(const LinearSystem& system, const std::vector<double>& x) {
  Require(system.RelativeResidual(x) <= 2 * LinearSystem::kTolerance, "the answer is wrong");
}

// The milliseconds of instantiating cg.txtpb, which must run a compiler if and only if it is
// `cold`.
double TimeInstantiate(const Run& run, const Session& session, bool cold) {
  const LinearSystem system(Poisson(32), 1000);
  const Uploaded uploaded(session, system);
  const Graph graph = run.Example(session, "cg");
  const int64_t compilations = GetStatus(session.address()).compilations;
  session.Synchronize();
  Executable solver;
  const double microseconds =
      Microseconds([&] { solver = graph.Instantiate(uploaded.arguments, run.options.loop_mode); });
  Require(cold == (GetStatus(session.address()).compilations > compilations),
          cold ? "a cold start compiled nothing" : "cached code was compiled again");
  solver.Replay();
  RequireSolves(system, uploaded.x.Read<double>());
  solver.Release();  // Keeps the code loaded while the session lasts.
  return microseconds / 1e3;
}

}  // namespace

void StepRows(Run& run) {
  const Executable tiny = run.session.Load(kTiny).Instantiate();
  std::array<double, 8> x{};
  const ReplayOptions options = {.read = {{tiny.GetBuffer("x"), x}}};
  Echo echo;
  // The two take turns in bursts, so that both see the same machine with their threads awake.
  const int burst = run.Size(250, 5);
  std::vector<double> steps, echoes;
  for (int round = 0; round < run.Size(20, 1); ++round) {
    for (int i = 0; i < burst; ++i) {
      const double a = steps.size();
      steps.push_back(Microseconds([&] {
        tiny.Update({{"a", a}});
        tiny.Replay(options);
      }));
      Require(x.front() == a && x.back() == a + 7, "a step read stale values");
    }
    for (int i = 0; i < burst; ++i) echoes.push_back(echo.TimeRoundTrip());
  }
  run.report.targets.push_back({"update, replay and read of a tiny graph", run.session.backend(),
                                "µs", Median(steps),
                                run.gpu() ? "a gRPC round trip and a launch" : "a gRPC round trip",
                                Median(echoes) + (run.gpu() ? MeasureLaunch() : 0),
                                Limit{Limit::kAtMost, 0.25}, Limit{Limit::kAtMost, 0.12}});
}

void WriteRows(Run& run) {
  const size_t mib = run.Size(256, 4);
  std::vector<double> values((mib << 20) / sizeof(double));
  std::iota(values.begin(), values.end(), 0);
  const SessionOptions same_daemon = {.address = run.session.address()};
  const double local = WriteRate(Session::Open(same_daemon), values);
  const double stream = [&] {
    const os::ScopedVariable off("REPRISE_SHARED_MEMORY", "0");
    return WriteRate(Session::Open(same_daemon), values);
  }();

  std::vector<double> copy(values.size()), times(kSolves);
  for (double& time : times) {
    for (double& value : values) ++value;
    time = Microseconds([&] { std::memcpy(copy.data(), values.data(), mib << 20); });
    Require(copy == values, "the copy differs");
  }
  const std::string what = absl::StrCat("writing ", mib, " MiB from a local client");
  run.report.targets.push_back({what, run.session.backend(), "GB/s", local, "the stream", stream,
                                Limit{Limit::kAtLeast, 3}});
  run.report.targets.push_back({what, run.session.backend(), "GB/s", local, "memcpy",
                                1e-3 * (mib << 20) / Median(times), Limit{},
                                Limit{Limit::kAtLeast, 1}});
}

void ClientsRows(Run& run) {
  constexpr int kClients = 16;
  const LinearSystem system(Poisson(32), 1000);
  std::vector<Client> clients;
  clients.reserve(kClients);
  for (int i = 0; i < kClients; ++i) clients.emplace_back(run, system);
  const std::vector<double> answer = clients[0].Solve();
  RequireSolves(system, answer);

  const std::chrono::milliseconds time(run.Size(400, 1));
  std::vector<double> alone, together;
  for (int round = 0; round < run.Size(kSolves, 1); ++round) {
    alone.push_back(Throughput(clients, 1, time, answer));
    together.push_back(Throughput(clients, kClients, time, answer));
  }
  run.report.targets.push_back({"16 clients, 1,024 unknowns each", run.session.backend(),
                                "solves/s", Median(together), "one client", Median(alone),
                                Limit{Limit::kAtLeast, 6}, Limit{Limit::kAtLeast, 12}});
}

void InstantiateRows(Run& run) {
  const SessionOptions new_daemon = {.backend = run.session.backend()};
  const os::ScopedVariable no_cuda_cache("CUDA_CACHE_DISABLE", "1");
  std::vector<double> cold, on_disk, loaded;
  for (int round = 0; round < run.Size(3, 1); ++round) {
    const os::ScopedFolder cache;
    const os::ScopedVariable empty_cache("REPRISE_CACHE_DIR", cache.path());
    cold.push_back(TimeInstantiate(run, Session::Open(new_daemon), true));
    const Session session = Session::Open(new_daemon);
    on_disk.push_back(TimeInstantiate(run, session, false));
    for (int i = 0; i < kSolves; ++i) loaded.push_back(TimeInstantiate(run, session, false));
  }
  const auto add = [&](const char* state, const std::vector<double>& times, double must,
                       double aim) {
    run.report.targets.push_back({.what = absl::StrCat("instantiating cg.txtpb, ", state),
                                  .backend = run.session.backend(),
                                  .unit = "ms",
                                  .reprise = Median(times),
                                  .must = {Limit::kAtMost, must},
                                  .aim = {Limit::kAtMost, aim}});
  };
  add("cold", cold, 2000, 500);
  add("cached on disk", on_disk, 20, 2);
  add("cached in the daemon", loaded, 20, 2);
}

}  // namespace reprise::bench
