// Every example on simulated devices that are shaped more like a real one, beside the CPU back end.
#include <cmath>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "tests/harness/watched_daemon.h"

namespace reprise::test {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

// Each has at least this many elements, which fill either device.
constexpr int64_t kSide = 72;
constexpr int64_t kCount = kSide * kSide;

std::vector<double> Waves(int64_t count, double middle, double height = 1) {
  std::vector<double> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = middle + height * std::sin(1.0 * i * i);
  return values;
}

struct Example {
  std::string name;
  std::string answer;
  std::function<Arguments(const Session&)> arguments;
  bool resident = true;  // whether it can be
};

Arguments SystemOf(const Session& session, int64_t side) {
  Matrix a = Poisson2d(side);
  for (double& value : a.values) value = value > 0 ? 40 : value;
  return {{"A", session.Upload(a)}, {"b", session.Upload(Waves(a.rows, 0))}, {"rtol", 1e-4}};
}
Arguments System(const Session& session) { return SystemOf(session, kSide); }

std::vector<Example> Examples() {
  return {{"cg", "x", System},
          {"pcg", "x", System},
          {"bicgstab", "x", System},
          {"gmres", "x", System},
          {"heat", "u",
           [](const Session&) { return Arguments{{"n", 2 * kSide}, {"max_iterations", 5}}; }},
          {"bratu", "u",
           [](const Session& session) {
             return Arguments{{"n", 2 * kCount},
                              {"cg_tolerance", 0.5},
                              {"max_iterations", 2},
                              {"u", session.Upload(Waves(2 * kCount, 0))}};
           }},
          {"kmeans", "centres",
           [](const Session& session) {
             return Arguments{{"points", session.Upload(Waves(2 * kCount, 0), {kCount, 2})},
                              {"centres", session.Upload(Waves(6, 0), {3, 2})},
                              {"max_iterations", 2}};
           }},
          {"pagerank", "rank",
           [](const Session& session) {
             Matrix links = Poisson2d(kSide);
             links.values = Waves(std::ssize(links.values), 2);
             return Arguments{{"links", session.Upload(links)}, {"tolerance", 0.1}};
           }},
          {"cells", "total",
           [](const Session& session) {
             std::vector<int32_t> cell(3 * kCount);
             for (size_t p = 0; p < cell.size(); ++p) cell[p] = p * 7919 % kCount;
             return Arguments{{"cell", session.Upload(cell)},
                              {"mass", session.Upload(Waves(3 * kCount, 2))},
                              {"cells", kCount}};
           }},
          {"tridiagonal", "x",
           [](const Session& session) {
             return Arguments{{"lower", 1},
                              {"upper", 1},
                              {"rhs", 1},
                              {"main", session.Upload(Waves(4 * kCount, 4), {4, kCount})}};
           }},
          {"lennard_jones", "velocity",
           [](const Session& session) {
             std::vector<double> position = Waves(3 * kCount, 0.5, 0.1);
             for (int64_t p = 0; p < kCount; ++p) {
               for (int64_t a = 0, rest = p; a < 3; ++a, rest /= 18)
                 position[3 * p + a] += 1.5 * (rest % 18);
             }
             return Arguments{
                 {"position", session.Upload(position, {kCount, 3})}, {"box", 27.0}, {"side", 10}};
           },
           false}};
}

// Shape, and the blocks and threads that some kernel must reach.
using Device = std::tuple<std::string, int, int>;

class ShapesTest : public WatchedDaemonTest, public ::testing::WithParamInterface<Device> {
 protected:
  void Restart() {
    const ScopedVariable shape("REPRISE_SIM_SHAPE", std::get<0>(GetParam()));
    Start();
  }
  void ExpectFilled() const {
    EXPECT_GE(Driver().most_blocks, std::get<1>(GetParam()));
    EXPECT_GE(Driver().most_threads, std::get<2>(GetParam()));
  }
};

INSTANTIATE_TEST_SUITE_P(Devices, ShapesTest,
                         ::testing::Values(Device{"72x64", 65, 32}, Device{"4x512", 4, 512}),
                         [](const auto& info) { return std::get<0>(info.param); });

TEST_P(ShapesTest, EveryExampleAgreesWithTheCpu) {
  const Daemon cpu({"--backend", "cpu"});
  for (const Example& example : Examples()) {
    const auto run = [&](const Session& session, LoopMode mode) {
      const Executable executable = session.LoadFile(ExamplePath(example.name + ".txtpb"))
                                        .Instantiate(example.arguments(session), mode);
      const Result result = executable.Replay();
      return std::tuple(result.reason, result.iterations, Read(executable, example.answer));
    };
    const auto [reason, iterations, answer] = run(cpu.Open(), LoopMode::kHost);
    for (const LoopMode mode :
         {LoopMode::kWhile, example.resident ? LoopMode::kResident : LoopMode::kHost}) {
      SCOPED_TRACE(example.name + " in " + Name(mode) + " mode");
      Restart();
      const auto found = run(daemon_->Open(), mode);
      EXPECT_EQ(std::get<0>(found), reason);
      EXPECT_EQ(std::get<1>(found), iterations);
      EXPECT_THAT(std::get<2>(found), Pointwise(DoubleNear(1e-11), answer));
      if (mode == LoopMode::kWhile) ExpectFilled();
    }
  }
}

// A grid has no more blocks than a block has threads.
TEST_P(ShapesTest, CgFillsTheDeviceWithOneGrid) {
  const ScopedVariable shape("REPRISE_SIM_SHAPE",
                             std::get<1>(GetParam()) > 64 ? "72x128" : "4x512");
  Start();
  const Session session = daemon_->Open();
  EXPECT_TRUE(session.LoadFile(ExamplePath("cg.txtpb"))
                  .Instantiate(SystemOf(session, 96), LoopMode::kResident)
                  .Replay()
                  .converged());
  ExpectFilled();
}

TEST_P(ShapesTest, AClientsKernelFindsTheSquareRoots) {
  Restart();
  const Session session = daemon_->Open({.kernels = true});
  std::vector<double> roots = Waves(2 * kCount, 2);
  const Executable heron = session.LoadFile(ExamplePath("custom.txtpb"))
                               .Instantiate({{"a", session.Upload(roots)}}, LoopMode::kWhile);
  EXPECT_TRUE(heron.Replay().converged());
  for (double& root : roots) root = std::sqrt(root);
  EXPECT_THAT(Read(heron, "x"), Pointwise(DoubleNear(1e-13), roots));
}

}  // namespace
}  // namespace reprise::test
