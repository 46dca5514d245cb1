// `norm` at the ends of the range of an F64.
#include <cmath>
#include <limits>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::Each;
using ::testing::NanSensitiveDoubleEq;

using NormTest = SessionTest;

TEST_F(NormTest, NeitherOverflowsNorUnderflows) {
  const Graph graph = Load(R"graph(
    buffers [{ name: "x" shape: "n" }, { name: "norms" shape: "3" }]
    nodes { compute: "whole = norm(x); norms[i] = whole if i == 0 else norm(x * (i > 0))" })graph");
  const auto expect = [&](double first, double last, double between, double norm) {
    // Long enough for several blocks, of which only the outer two have a large term.
    for (const int n : {3, BackendUnderTest() == "sim" ? 300 : 70'000}) {
      std::vector<double> x(n, between);
      x.front() = first;
      x.back() = last;
      const Executable executable = Instantiate(graph, {{"x", Upload(x)}});
      executable.Replay();
      EXPECT_THAT(Read(executable, "norms"), Each(NanSensitiveDoubleEq(norm))) << first << " " << n;
    }
  };
  for (const double scale : {1e-300, 1e-200, 1e-160, 1e-136, 1.0, 1e135, 1e154, 1e200, 1e307}) {
    expect(3 * scale, -4 * scale, 0, 5 * scale);
    expect(3 * scale, -4 * scale, std::min(scale * 1e-20, 1e-200), 5 * scale);
  }
  constexpr double kLeast = std::numeric_limits<double>::denorm_min();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  expect(3 * kLeast, 4 * kLeast, 0, 5 * kLeast);
  expect(0, 0, 0, 0);
  expect(1.5e308, 1.5e308, 1, kInfinity);
  expect(1, -kInfinity, 1, kInfinity);
  expect(1e200, std::nan(""), 1, std::nan(""));
}

}  // namespace
}  // namespace reprise::test
