// Copies in loops, which become swaps where that is safe.

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAreArray;

class SwapTest : public SessionTest {
 protected:
  static constexpr int64_t kSize = 301;

  // Each pass of `body` must turn u by one place. It fails at its cap unless `settle` is 1.
  Graph Turning(const std::string& body) const {
    return Load(R"(
      params [{ name: "passes" i64: 0 }, { name: "settle" i64: 1 }]
      buffers [{ name: "u" shape: "n" }, { name: "first" }]
      nodes { loop { max_iterations: "passes" until: "iteration == passes and settle == 1" )" +
                body + R"( } }
      nodes { compute: "first = u[0]" })");
  }

  static size_t Swaps(const Graph& graph) {
    return nlohmann::json::parse(graph.Explain({}, LoopModeUnderTest()).json)["swaps"].size();
  }

  void ExpectTurns(const Graph& graph) const {
    std::vector<double> u(kSize);
    std::iota(u.begin(), u.end(), 0);
    const Executable turning = Instantiate(graph, {{"u", Upload(u)}});
    for (int settle : {1, 0}) {
      for (int passes : {0, 1, 2, 11}) {
        turning.Update({{"passes", passes}, {"settle", settle}});
        ASSERT_EQ(turning.Replay().reason, settle ? Reason::kConverged : Reason::kMaxIterations);
        std::rotate(u.begin(), u.begin() + passes, u.end());
        ASSERT_THAT(Read(turning, "u"), ElementsAreArray(u)) << passes << " passes";
        if (settle == 1) {
          EXPECT_EQ(Read(turning, "first")[0], u[0]);
        }
      }
    }
  }
};

TEST_F(SwapTest, ABufferEndsUpInItsOwnMemoryHoweverTheReplayEnds) {
  const std::string turned = "u[(i + 1) % n]";
  const std::vector<std::string> bodies = {
      "nodes { compute: 'old = u; u[i] = " + turned + "; first = max(abs(u - old))' }",
      "nodes { compute: 'u[i] = " + turned + "' }",
      "nodes { branch { condition: 'iteration % 3 == 0' then_nodes { compute: 'u[i] = " + turned +
          "' } else_nodes { compute: 'u[i] = " + turned + " + 0 * i' } } }"};
  for (const std::string& body : bodies) {
    SCOPED_TRACE(body);
    const Graph graph = Turning(body);
    EXPECT_EQ(Swaps(graph), 1);
    ExpectTurns(graph);
  }
}

TEST_F(SwapTest, ACopyStaysIfBothArraysAreStillNeededOrItIsFree) {
  const auto swaps = [&](const std::string& statements) {
    return Swaps(Turning("nodes { compute: '" + statements + "' }"));
  };
  EXPECT_EQ(swaps("old = u; u[0] = old[1]"), 0);
  EXPECT_EQ(swaps("old = u; old *= 2; u[i] = old[n - 1 - i] + u[i]"), 0);
  EXPECT_EQ(swaps("next = 2 * u; u = next"), 0);
}

}  // namespace
}  // namespace reprise::test
