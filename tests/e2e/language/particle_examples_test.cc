// The examples that sort, scan and use blocks, each against an answer computed here.
#include <algorithm>
#include <cmath>
#include <random>

#include "tests/harness/harness.h"

namespace reprise {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

class ParticleExamplesTest : public test::SessionTest {
 protected:
  std::vector<double> Uniform(size_t count, double low, double high) {
    std::vector<double> values(count);
    for (double& value : values) value = std::uniform_real_distribution(low, high)(random_);
    return values;
  }

  std::mt19937 random_{7};
};

TEST_F(ParticleExamplesTest, PageRankMatchesPowerIterationAndOrdersThePages) {
  constexpr int kPages = 200;
  test::Matrix links{kPages, kPages, {0}};
  for (int from = 0; from < kPages; ++from) {
    // Every seventh page has no links, and most others link to page 3.
    for (int k = 0; k < from % 7; ++k) {
      links.columns.push_back(k == 0 ? 3 : random_() % kPages);
      links.values.push_back(1 + k);
    }
    links.row_offsets.push_back(links.columns.size());
  }
  const std::vector<double> out = test::Multiply(links, std::vector<double>(kPages, 1));
  std::vector<double> expected(kPages, 1.0 / kPages);
  for (int pass = 0; pass < 300; ++pass) {
    std::vector<double> next(kPages, 0.15 / kPages);
    for (int from = 0; from < kPages; ++from) {
      for (int64_t k = links.row_offsets[from]; k < links.row_offsets[from + 1]; ++k) {
        next[links.columns[k]] += 0.85 * expected[from] * links.values[k] / out[from];
      }
      for (double& rank : next) rank += out[from] == 0 ? 0.85 * expected[from] / kPages : 0;
    }
    expected = next;
  }

  const Executable pagerank = Instantiate(
      LoadExample("pagerank.txtpb"), {{"links", session_.Upload(links)}, {"tolerance", 1e-11}});
  EXPECT_TRUE(pagerank.Replay().converged());
  const std::vector<double> rank = Read(pagerank, "rank");
  std::vector<int32_t> page = Read<int32_t>(pagerank, "page");
  EXPECT_TRUE(std::ranges::is_sorted(rank, std::greater()));
  for (int k = 0; k < kPages; ++k) EXPECT_NEAR(rank[k], expected[page[k]], 1e-11) << k;
  std::ranges::sort(page);
  EXPECT_EQ(std::ranges::adjacent_find(page), page.end());
}

TEST_F(ParticleExamplesTest, CellsAddsUpEachCellAndHoldsTheCallerToTheCapacity) {
  constexpr int kCells = 90;
  std::vector<int32_t> cell(500);
  for (int32_t& each : cell) each = random_() % kCells;
  const std::vector<double> mass = Uniform(cell.size(), 1, 2);
  std::vector<double> total(kCells);
  std::vector<int64_t> count(kCells + 1);
  for (size_t p = 0; p < cell.size(); ++p) {
    total[cell[p]] += mass[p];
    ++count[cell[p]];
  }
  const int64_t fullest = std::ranges::max(count);

  const Executable cells = Instantiate(LoadExample("cells.txtpb"), {{"cell", Upload<int32_t>(cell)},
                                                                    {"mass", Upload(mass)},
                                                                    {"cells", kCells},
                                                                    {"capacity", fullest}});
  EXPECT_TRUE(cells.Replay().ok());
  EXPECT_EQ(Read<int64_t>(cells, "count"), count);
  EXPECT_THAT(Read(cells, "total"), Pointwise(DoubleNear(1e-12), total));

  cells.Update({{"capacity", fullest - 1}});
  EXPECT_THAT([&] { cells.Replay(); },
              test::Fails(Code::kOutOfRange, "node \"weigh\": the guarantee max_segment_size"));
  cells.Update({{"capacity", fullest}, {"cells", kCells / 2}});
  EXPECT_THAT([&] { cells.Replay(); }, test::Fails(Code::kOutOfRange, "is outside"));
}

TEST_F(ParticleExamplesTest, TridiagonalRecoversTheSolutions) {
  constexpr size_t kRows = 12;
  constexpr size_t kSystems = 150;
  const std::vector<double> lower = Uniform(kRows * kSystems, -1, 1);
  const std::vector<double> upper = Uniform(lower.size(), -1, 1);
  const std::vector<double> main = Uniform(lower.size(), 3, 4);
  const std::vector<double> x = Uniform(lower.size(), -5, 5);
  std::vector<double> rhs(x.size());
  for (size_t k = 0; k < x.size(); ++k) {
    rhs[k] = main[k] * x[k] + (k >= kSystems ? lower[k] * x[k - kSystems] : 0) +
             (k + kSystems < x.size() ? upper[k] * x[k + kSystems] : 0);
  }
  const Shape shape = {kRows, kSystems};
  const Executable solve =
      Instantiate(LoadExample("tridiagonal.txtpb"), {{"lower", Upload(lower, shape)},
                                                     {"main", Upload(main, shape)},
                                                     {"upper", Upload(upper, shape)},
                                                     {"rhs", Upload(rhs, shape)}});
  EXPECT_TRUE(solve.Replay().ok());
  EXPECT_THAT(Read(solve, "x"), Pointwise(DoubleNear(1e-12), x));
}

// One drift-kick-drift step over all pairs.
void StepAllPairs(std::vector<double>& x, std::vector<double>& v, double box, double dt) {
  const auto drift = [&] {
    for (size_t k = 0; k < x.size(); ++k) x[k] = std::fmod(x[k] + dt / 2 * v[k] + box, box);
  };
  drift();
  for (size_t p = 0; p < x.size(); p += 3) {
    for (size_t q = 0; q < x.size(); q += 3) {
      const auto apart = [&](size_t a) { return std::remainder(x[p + a] - x[q + a], box); };
      const double r = std::hypot(apart(0), apart(1), apart(2));
      if (p == q || r >= 2.5) continue;
      for (size_t a = 0; a < 3; ++a)
        v[p + a] += dt * (48 * std::pow(r, -13) - 24 * std::pow(r, -7)) * apart(a) / r;
    }
  }
  drift();
}

TEST_F(ParticleExamplesTest, LennardJonesMatchesAllPairs) {
  constexpr size_t kSide = 7;
  constexpr size_t kCount = kSide * kSide * kSide;
  std::vector<double> x = Uniform(3 * kCount, 0, 0.3);
  std::vector<double> v = Uniform(3 * kCount, -3, 3);
  for (size_t p = 0; p < kCount; ++p) {
    for (size_t a = 0, rest = p; a < 3; ++a, rest /= kSide)
      x[3 * p + a] += 10.0 / kSide * (rest % kSide);
  }
  const Executable move = Instantiate(
      LoadExample("lennard_jones.txtpb"),
      {{"position", Upload(x, {kCount, 3})}, {"velocity", Upload(v, {kCount, 3})}, {"steps", 3}});
  EXPECT_EQ(move.Replay().reason, Reason::kCompleted);
  EXPECT_EQ(move.Replay().reason, Reason::kCompleted);
  for (int step = 0; step < 6; ++step) StepAllPairs(x, v, 10, 0.002);

  const std::vector<int64_t> id = Read<int64_t>(move, "id");
  const std::vector<double> position = Read(move, "position");
  const std::vector<double> velocity = Read(move, "velocity");
  for (size_t k = 0; k < position.size(); ++k) {
    ASSERT_NEAR(position[k], x[3 * id[k / 3] + k % 3], 1e-10) << k;
    ASSERT_NEAR(velocity[k], v[3 * id[k / 3] + k % 3], 1e-10) << k;
  }
  move.Update({{"side", 5}});
  EXPECT_EQ(move.Replay().reason, Reason::kAborted);
}

}  // namespace
}  // namespace reprise
