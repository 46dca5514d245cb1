// Heat spreading from a hot patch in a square plate whose edges are held at 0, by backward Euler
// with a growing time step. Each step solves
//
//   (I + dt K) u_new = u,      K = minus the five-point Laplacian,
//
// by conjugate gradient. The solver is instantiated once; a step changes `dt` and replays it, in
// one round trip.
//
// Usage: implicit_heat [SIDE [STEPS]]. It uses $REPRISE_SERVER, or else starts a private daemon.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <numeric>
#include <reprise/reprise.hpp>
#include <stdexcept>
#include <vector>

namespace {

// The old u is both the right side and the first guess, so the first residual is -dt K u.
constexpr char kStep[] = R"graph(
  name: "implicit_heat"
  params { name: "dt" f64: 0 }
  params { name: "rtol" f64: 1e-10 }
  buffers { name: "K" shape: ["n", "n"] sparse: true }
  buffers { name: "u" shape: "n" required: true }

  nodes { compute: "r = -dt * (K @ u); p = r; rr = dot(r, r); target = rtol * norm(u)" }
  nodes {
    name: "solve"
    loop {
      nodes { compute: "q = p + dt * (K @ p); alpha = rr / dot(p, q)" }
      nodes { compute: "u += alpha * p; r -= alpha * q" }
      nodes { compute: "rr_next = dot(r, r); p = r + rr_next / rr * p; rr = rr_next" }
      until: "sqrt(rr) <= target"
      max_iterations: "10000"
      monitors { name: "residual" value: "sqrt(rr)" }
    }
  }
)graph";

// K for `side` by `side` points inside the unit square.
reprise::Buffer UploadLaplacian(const reprise::Session& session, int side) {
  const int n = side * side;
  const double scale = (side + 1.0) * (side + 1.0);
  std::vector<int> row_offsets = {0};
  std::vector<int> columns;
  std::vector<double> values;
  const auto add = [&](int column, double value) {
    columns.push_back(column);
    values.push_back(value * scale);
  };
  for (int row = 0; row < n; ++row) {
    if (row >= side) add(row - side, -1);
    if (row % side > 0) add(row - 1, -1);
    add(row, 4);
    if (row % side < side - 1) add(row + 1, -1);
    if (row < n - side) add(row + side, -1);
    row_offsets.push_back(static_cast<int>(columns.size()));
  }
  return session.Upload(reprise::Csr{n, n, row_offsets, columns, values});
}

// 100 degrees in the middle half of each axis, and 0 around it.
std::vector<double> HotPatch(int side) {
  std::vector<double> u(static_cast<size_t>(side) * side);
  for (int i = side / 4; i < side - side / 4; ++i) {
    for (int j = side / 4; j < side - side / 4; ++j) u[i * side + j] = 100;
  }
  return u;
}

void Simulate(int side, int steps) {
  auto session = reprise::Session::Open();
  std::vector<double> temperature = HotPatch(side);
  auto u = session.Upload(temperature);
  auto solver = session.Load(kStep).Instantiate({{"K", UploadLaplacian(session, side)}, {"u", u}});

  std::printf("%4s %12s %10s %14s %14s\n", "step", "dt", "iterations", "peak", "mean");
  double dt = 1e-4;
  for (int step = 1; step <= steps; ++step) {
    solver.Update({{"dt", dt}});
    const reprise::Result result = solver.Replay({.read = {{u, temperature}}});
    if (!result.converged()) throw std::runtime_error(result.summary());

    const double peak = *std::max_element(temperature.begin(), temperature.end());
    const double mean = std::reduce(temperature.begin(), temperature.end()) / side / side;
    std::printf("%4d %12.6g %10lld %14.9g %14.9g\n", step, dt,
                static_cast<long long>(result.iterations), peak, mean);
    dt = std::min(dt * 1.25, 1e-2);  // The sharp edge is soon gone, so longer steps stay accurate.
  }
  std::printf("instantiations: %lld\n", static_cast<long long>(solver.Describe().instantiations));
}

// 0 unless all of the text is a number from 1 to `most`.
int ParseCount(const char* text, int most) {
  char* end = nullptr;
  const long count = std::strtol(text, &end, 10);
  return *end == '\0' && count >= 1 && count <= most ? static_cast<int>(count) : 0;
}

}  // namespace

int main(int argc, char** argv) {
  const int side = argc > 1 ? ParseCount(argv[1], 20000) : 128;
  const int steps = argc > 2 ? ParseCount(argv[2], 1000000) : 30;
  if (argc > 3 || side == 0 || steps == 0) {
    std::fprintf(stderr, "usage: implicit_heat [SIDE (1 to 20000) [STEPS (1 to 1000000)]]\n");
    return 2;
  }
  try {
    Simulate(side, steps);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "implicit_heat: %s\n", error.what());
    return 1;
  }
}
