// A time limit ends every kind of generated loop, in a pass that would take far longer.
#include <chrono>
#include <string>

#include "tests/e2e/solver_cases.h"

namespace reprise::test {
namespace {

class LongPassTest : public SessionTest {
 protected:
  static void ExpectCutShort(const Executable& executable) {
    const Result result = executable.Replay({.timeout = std::chrono::milliseconds(200)});
    EXPECT_EQ(result.reason, Reason::kTimedOut);
    EXPECT_TRUE(result.interrupted);
  }
};

TEST_F(LongPassTest, ProductsNestedInABlock) {
  const Matrix full = Compress(Dense(300, Vector(300, 1)));
  ExpectCutShort(Instantiate(R"graph(
    buffers [{ name: "A" shape: ["n", "n"] sparse: true }, { name: "x" shape: "n" }, { name: "y" shape: "n" }]
    nodes { compute: "for p in prange(n):\n  y[p] = (A @ (A @ (A @ (A @ (A @ (A @ x))))))[p]" })graph",
                             {{"A", session_.Upload(full)}, {"x", 1}}));
}

TEST_F(LongPassTest, ALongMapThatItsArrayBounds) {
  // A remainder takes time in proportion to the exponent of the quotient.
  std::string chain = std::string(24, '(') + "x";
  for (int k = 0; k < 24; ++k) chain += " + 1) * 1e300 % 1.1e-300 * 1e300";
  const bool gpu = BackendUnderTest() == "cuda";
  const Executable executable = Instantiate(
      R"(buffers [{ name: "x" shape: ["rows", "columns"] }] nodes { compute: "x = 1 + )" + chain +
          "\" }",
      {{"rows", gpu ? 60'000 : 1'000}, {"columns", 30'000}});
  ExpectCutShort(executable);
  Vector last(30'000);
  const Buffer x = executable.GetBuffer("x");
  x.ReadRows(x.size() / 30'000 - 1, last);
  EXPECT_EQ(last.back(), 0);
}

}  // namespace
}  // namespace reprise::test
