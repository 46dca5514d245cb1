// `scan` and `segmented_reduce` nodes.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "tests/harness/harness.h"

namespace reprise {
namespace {

using test::Fails;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

class SegmentsTest : public test::SessionTest {
 protected:
  // Small integers, whose sums are exact in any order.
  template <typename T>
  std::vector<T> Integers(size_t count) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<int>(random_() % 2001) - 1000;
    return values;
  }

  std::mt19937 random_{11};
};

constexpr char kScans[] = R"(
  params { name: "passes" i64: 1 }
  buffers { name: "x" shape: "n" } buffers { name: "k" shape: "n" type: I32 }
  buffers { name: "sums" shape: "n" } buffers { name: "lows" shape: "n" }
  buffers { name: "highs" shape: "n" type: I64 } buffers { name: "own" shape: "n" type: I64 }
  nodes { scan { input: "x" output: "sums" } }
  nodes { scan { input: "x" output: "lows" op: MIN exclusive: true } }
  nodes { scan { input: "k" output: "highs" op: MAX exclusive: true } }
  nodes { compute: "own = k" }
  nodes { loop { nodes { scan { input: "own" output: "own" exclusive: true } } max_iterations: "passes" } })";

TEST_F(SegmentsTest, ScansMatchTheStandardLibraryAtEverySize) {
  const Executable scans = Instantiate(kScans, {{"n", 1}, {"x", 0}, {"k", 0}, {"passes", 2}});
  for (const size_t n : {0, 1, 31, 32, 33, 257, 1025, 70001}) {
    const auto x = Integers<double>(n);
    const auto k = Integers<int32_t>(n);
    const Updated updated = scans.UpdateAndWait({{"x", Upload(x)}, {"k", Upload<int32_t>(k)}});
    EXPECT_TRUE(updated.path == UpdatePath::kInPlace || test::LoopModeUnderTest() != StagedMode())
        << updated.cause;
    scans.Replay();
    std::vector<double> floats(n);
    std::inclusive_scan(x.begin(), x.end(), floats.begin());
    EXPECT_EQ(Read(scans, "sums"), floats) << n;
    std::exclusive_scan(x.begin(), x.end(), floats.begin(), kInfinity, std::ranges::min);
    EXPECT_EQ(Read(scans, "lows"), floats) << n;
    std::vector<int64_t> wide(k.begin(), k.end());
    std::vector<int64_t> highs(n);
    std::exclusive_scan(wide.begin(), wide.end(), highs.begin(),
                        std::numeric_limits<int64_t>::min(), std::ranges::max);
    EXPECT_EQ(Read<int64_t>(scans, "highs"), highs) << n;
    for (int pass = 0; pass < 2; ++pass)
      std::exclusive_scan(wide.begin(), wide.end(), wide.begin(), int64_t{0});
    EXPECT_EQ(Read<int64_t>(scans, "own"), wide) << n;
  }
}

TEST_F(SegmentsTest, AFloatScanRepeatsBitForBitAndPassesNanOn) {
  std::vector<double> x(50000);
  for (double& value : x) value = std::exp(std::uniform_real_distribution(-20.0, 20.0)(random_));
  const Buffer input = Upload(x);
  const Executable scans = Instantiate(kScans, {{"x", input}, {"k", 0}});
  scans.Replay();
  const std::vector<double> first = Read(scans, "sums");
  EXPECT_NEAR(first.back() / std::accumulate(x.begin(), x.end(), 0.0L), 1, 1e-12);
  for (int again = 0; again < 3; ++again) {
    scans.Replay();
    EXPECT_EQ(Read(scans, "sums"), first);
  }
  x[100] = NAN;
  input.Write(x);
  scans.Replay();
  const std::vector<double> lows = Read(scans, "lows");
  EXPECT_EQ(std::ranges::count_if(lows, [](double v) { return std::isnan(v); }), x.size() - 101);
}

constexpr char kReductions[] = R"graph(
  params { name: "most" i64: 8 }
  buffers { name: "x" shape: "n" } buffers { name: "borders" shape: "s + 1" type: I32 }
  buffers { name: "sums" shape: "s" } buffers { name: "lows" shape: "s" } buffers { name: "highs" shape: "s" }
  nodes { name: "free" segmented_reduce { input: "x" offsets: "borders" output: "lows" op: MIN } }
  nodes { name: "bound" segmented_reduce { input: "x" offsets: "borders" output: "sums" guarantees { max_segment_size: "most" } } }
  nodes { compute: "measured = max(borders[i + 1] - borders[i] for i in range(s))" }
  nodes { segmented_reduce { input: "x" offsets: "borders" output: "highs" op: MAX guarantees { max_segment_size: "measured" } } })graph";

TEST_F(SegmentsTest, ReducesSegmentsOfEveryLengthWhateverTheGuarantee) {
  const Executable reduce =
      Instantiate(kReductions, {{"n", 0}, {"s", 0}, {"x", 0}, {"borders", 0}});
  EXPECT_TRUE(reduce.Replay().ok());
  for (const int most : {0, 1, 8, 9, 60, 256, 257, 3000}) {
    // The first is as long as allowed, and most are far shorter or empty.
    std::vector<int32_t> borders = {2, 2 + most};
    while (borders.size() < 300)
      borders.push_back(borders.back() +
                        random_() % ((borders.size() % 90 == 0 ? most : std::min(most, 3)) + 1));
    const auto x = Integers<double>(borders.back() + 1);
    reduce.Update({{"x", Upload(x)}, {"borders", Upload<int32_t>(borders)}, {"most", most}});
    reduce.Replay();
    std::vector<double> sums;
    std::vector<double> lows;
    std::vector<double> highs;
    for (size_t s = 0; s + 1 < borders.size(); ++s) {
      const auto begin = x.begin() + borders[s];
      const auto end = x.begin() + borders[s + 1];
      sums.push_back(std::accumulate(begin, end, 0.0));
      lows.push_back(std::accumulate(begin, end, kInfinity, std::ranges::min));
      highs.push_back(std::accumulate(begin, end, -kInfinity, std::ranges::max));
    }
    EXPECT_EQ(Read(reduce, "sums"), sums) << most;
    EXPECT_EQ(Read(reduce, "lows"), lows) << most;
    EXPECT_EQ(Read(reduce, "highs"), highs) << most;
  }
}

TEST_F(SegmentsTest, BadOffsetsAndBrokenGuaranteesNameTheNodeAndTheCause) {
  const Buffer borders = Upload<int32_t>({0, 2, 4});
  const Executable reduce =
      Instantiate(kReductions, {{"x", Upload({1, 2, 3, 4})}, {"borders", borders}, {"most", 2}});
  const auto with = [&](const std::vector<int32_t>& values) {
    return [&, values] {
      borders.Write(values);
      reduce.Replay();
    };
  };
  EXPECT_THAT(with({0, 2, 1}),
              Fails(Code::kOutOfRange, "\": the offsets \"borders\" fall from 2 to 1"));
  EXPECT_THAT(with({1, 3, 5}), Fails(Code::kOutOfRange, "reach 5, past the 4 elements of \"x\""));
  EXPECT_THAT(with({-1, 1, 2}), Fails(Code::kOutOfRange, "hold -1, which is negative"));
  EXPECT_THAT(
      with({0, 1, 4}),
      Fails(
          Code::kOutOfRange,
          "node \"bound\": the guarantee max_segment_size = 2 is broken by a segment of 3 items"));
  with({0, 2, 4})();
  EXPECT_THAT(Read(reduce, "sums"), ElementsAre(3, 7));
}

TEST_F(SegmentsTest, ExplainShowsWhatTheGuaranteeChose) {
  const Graph graph = Load(kReductions);
  EXPECT_THAT(graph.Explain({{"most", 8}}).text, HasSubstr("a thread per segment"));
  EXPECT_THAT(graph.Explain({{"most", 256}}).text, HasSubstr("32 lanes of a warp per segment"));
  EXPECT_THAT(graph.Explain({{"most", 257}}).text, HasSubstr("a block per segment"));
}

TEST_F(SegmentsTest, RefusesNodesThatCannotWork) {
  const auto load = [&](const std::string& node) {
    return [this, node] {
      Load(R"(buffers { name: "x" shape: "n" } buffers { name: "k" shape: "n" type: I32 }
              buffers { name: "m" shape: ["n", "n"] } nodes { name: "it" )" +
           node + "}");
    };
  };
  EXPECT_THAT(load(R"(scan { input: "x" output: "k" })"),
              Fails("node \"it\": \"k\" is I32, but the value is F64"));
  EXPECT_THAT(load(R"(scan { input: "m" output: "x" })"), Fails("must have one axis"));
  EXPECT_THAT(load(R"(scan { input: "xx" output: "x" })"), Fails("did you mean \"x\"?"));
  EXPECT_THAT(load(R"(scan { input: "x" })"), Fails("output must name an array"));
  EXPECT_THAT(load(R"(segmented_reduce { input: "x" offsets: "x" output: "x" })"),
              Fails("must be integers"));
  EXPECT_THAT(load(R"(segmented_reduce { input: "x" offsets: "k" output: "x" })"),
              Fails("one more than x"));
}

}  // namespace
}  // namespace reprise
