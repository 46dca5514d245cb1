// Objects end separately and in any order, and what they held is given back.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/harness/harness.h"
#include "tests/sim/stats.h"

namespace reprise::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

constexpr char kAccumulate[] = R"(
  params { name: "passes" i64: 1 }
  buffers [{ name: "step" shape: "n" }, { name: "total" shape: "n" }]
  nodes { loop { nodes { compute: "total += step" } max_iterations: "passes" } })";

// Has a daemon of its own, so that all its memory and driver calls are the test's.
class LifetimeTest : public SessionTest {
 protected:
  LifetimeTest() {
    const ScopedVariable stats("REPRISE_SIM_STATS", scratch_.Path("stats"));
    daemon_ = std::make_unique<Daemon>();
    session_ = daemon_->Open();
  }

  int64_t DeviceBytes() const {
    session_.Synchronize();
    return daemon_->Status().device_bytes;
  }

  // What the simulated driver has counted; zeros on other back ends.
  sim::Stats Driver() const {
    session_.Synchronize();
    return simulated_ ? sim::ReadStats(scratch_.Path("stats")).value() : sim::Stats();
  }

  const bool simulated_ = BackendUnderTest() == "sim";
  const Scratch scratch_;
  std::unique_ptr<Daemon> daemon_;
};

TEST_F(LifetimeTest, AnExecutableOutlivesItsGraphAndTheHandlesOfItsBuffers) {
  const Graph graph = Load(kAccumulate);
  const Buffer step = Upload({1, 2});
  const Buffer total = Upload({10, 20});
  const Executable program = Instantiate(graph, {{"step", step}, {"total", total}});
  graph.Destroy();
  step.Destroy();
  total.Destroy();
  const Buffer takes_freed_memory = Upload({-1, -1});
  program.Replay();
  program.Update({{"passes", 2}});
  program.Replay();
  EXPECT_THAT(Read(program, "total"), ElementsAre(13, 26));
  EXPECT_THAT(takes_freed_memory.Read<double>(), Each(-1));
}

TEST_F(LifetimeTest, ABufferOutlivesTheExecutableThatMadeItAndMayBeShared) {
  const Graph graph = Load(kAccumulate);
  const Executable maker = Instantiate(graph, {{"step", Upload({1, 2})}});
  const Buffer made = maker.GetBuffer("total");
  const Executable user = Instantiate(graph, {{"step", made}});
  maker.Replay();
  user.Replay();
  maker.Replay();
  maker.Destroy();
  user.Replay();
  EXPECT_THAT(made.Read<double>(), ElementsAre(2, 4));
  EXPECT_THAT(Read(user, "total"), ElementsAre(3, 6));
}

TEST_F(LifetimeTest, ObjectsAreDestroyedInAnyOrderBehindAReplayInFlight) {
  std::array<int, 3> order = {0, 1, 2};
  do {
    const Graph graph = Load(kAccumulate);
    const Buffer step = Upload({1, 2});
    const Executable program = Instantiate(graph, {{"step", step}, {"passes", kEndless}});
    const Buffer total = program.GetBuffer("total");
    const BackgroundReplay replay = program.Start();
    ASSERT_TRUE(daemon_->Runs(1));
    const std::array<std::function<void()>, 3> destroy = {
        [&] { graph.Destroy(); }, [&] { step.Destroy(); }, [&] { program.Destroy(); }};
    for (const int k : order) destroy[k]();
    replay.Cancel();
    const Result result = replay.Await();
    EXPECT_EQ(result.reason, Reason::kCancelled);
    EXPECT_THAT(total.Read<double>(), ElementsAre(result.iterations, 2 * result.iterations));
    total.Destroy();
    EXPECT_EQ(DeviceBytes(), 0);
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(LifetimeTest, StaleAndForeignHandlesAreNotFound) {
  const Graph graph = Load(kAccumulate);
  const Buffer stale = Upload({1});
  const Executable program = Instantiate(graph, {{"step", stale}});
  const Session other = daemon_->Open();
  const Buffer foreign = other.Zeros<double>({1});
  stale.Destroy();
  const Buffer newer = Upload({2});
  const auto not_found = Fails(Code::kNotFound);
  using Call = std::function<void()>;
  EXPECT_THAT(Call([&] { stale.Read<double>(); }), not_found);
  EXPECT_THAT(Call([&] { program.UpdateAndWait({{"step", stale}}); }), not_found);
  EXPECT_THAT(Call([&] { program.UpdateAndWait({{"step", foreign}}); }), not_found);
  EXPECT_THAT(Call([&] { program.UpdateAndWait(other.Load(kAccumulate), {}); }), not_found);
  graph.Destroy();
  EXPECT_THAT(Call([&] { Instantiate(graph, {{"step", newer}}); }), not_found);
  EXPECT_THAT(Call([&] { program.UpdateAndWait(graph, {}); }), not_found);
  program.Destroy();
  EXPECT_THAT(Call([&] { program.Replay(); }), not_found);
  EXPECT_THAT(newer.Read<double>(), ElementsAre(2));
}

TEST_F(LifetimeTest, ASessionTakesItsMemoryWithItAndTheNextGetsZeros) {
  {
    const Session other = daemon_->Open();
    other.Load(kAccumulate).Instantiate({{"step", 7}, {"total", 7}, {"n", 5000}}).Release();
    other.Synchronize();
    EXPECT_GE(DeviceBytes(), 2 * 8 * 5000);
  }
  EXPECT_TRUE(Eventually([&] { return DeviceBytes() == 0; }));
  EXPECT_THAT(session_.Zeros<double>({5000}).Read<double>(), Each(0));
}

TEST_F(LifetimeTest, NewValuesAndBuffersNeitherCompileNorInstantiate) {
  const Executable cg =
      Instantiate(LoadExample("cg.txtpb"), {{"A", session_.Upload(Poisson1d(20))}, {"b", 1}});
  const int64_t compilations = daemon_->Status().compilations;
  const sim::Stats before = Driver();
  for (const int n : {20, 20, 20, 30, 1}) {
    const Matrix a = Poisson1d(n);
    const std::vector<double> b(n, n);
    cg.Update({{"A", session_.Upload(a)}, {"b", Upload(b)}, {"x", 0}, {"rtol", 1e-10 / n}});
    ASSERT_TRUE(cg.Replay().converged());
    EXPECT_LT(RelativeResidual(a, Read(cg, "x"), b), 1e-9);
  }
  const Result result = cg.Replay();
  EXPECT_EQ(result.instantiations, 1);
  EXPECT_EQ(result.updates, 5);
  EXPECT_EQ(daemon_->Status().compilations, compilations);
  const sim::Stats after = Driver();
  EXPECT_EQ(after.instantiations, before.instantiations);
  EXPECT_EQ(after.modules, before.modules);
  EXPECT_EQ(after.failures, before.failures);
  // In `host` mode an executable is several CUDA graphs.
  EXPECT_EQ(after.updates, 5 * before.executables);
  EXPECT_EQ(before.executables > 0, simulated_);
}

TEST_F(LifetimeTest, TenThousandRoundsLeaveMemoryFlat) {
  const auto run = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const Executable program = Instantiate(kAccumulate, {{"step", 1}, {"n", 8}});
      program.Update({{"passes", 2}, {"n", 9}});
      ASSERT_EQ(program.Replay().iterations, 2);
    }
  };
  run(200);
  ASSERT_EQ(DeviceBytes(), 0);
  [[maybe_unused]] const int64_t resident = ResidentBytes(daemon_->pid());
  const sim::Stats before = Driver();
  run(simulated_ ? 1000 : 10000);  // The simulator is slow, but counts what is left.
  EXPECT_EQ(DeviceBytes(), 0);
#ifndef __SANITIZE_ADDRESS__  // It holds on to freed memory, and reports leaks itself.
  EXPECT_LT(ResidentBytes(daemon_->pid()) - resident, 2 << 20);
#endif
  const sim::Stats after = Driver();
  for (const auto count :
       {&sim::Stats::allocations, &sim::Stats::pinned_bytes, &sim::Stats::modules,
        &sim::Stats::graphs, &sim::Stats::executables, &sim::Stats::streams}) {
    EXPECT_EQ(after.*count, before.*count) << sim::FormatStats(after);
  }
}

}  // namespace
}  // namespace reprise::test
