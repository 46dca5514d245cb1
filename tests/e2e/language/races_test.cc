// Blocks whose items get in each other's way, and those that only look like it.

#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

class RacesTest : public SessionTest {
 protected:
  std::vector<std::string> WarningsOf(const std::string& block) const {
    return Load(R"(
      params [{ name: "k" i64: 1 }, { name: "colour" i64: 0 }, { name: "d" i64: 3 }]
      buffers [{ name: "x" shape: "n" }, { name: "y" shape: "n" }, { name: "z" shape: "n + m" },
               { name: "u" shape: ["n", "m"] }, { name: "flat" shape: "n * m" },
               { name: "at" shape: "n" type: I32 }, { name: "A" shape: ["n", "n"] sparse: true },
               { name: "point" shape: "d" },
               { name: "square" shape: ["n", "n"] }, { name: "lo" type: I64 }, { name: "hi" type: I64 }]
      nodes { compute: "lo += k + colour" }
      nodes { compute: ")" +
                absl::CEscape("for p in prange" + block) + "\" }")
        .signature()
        .warnings;
  }
};

TEST_F(RacesTest, ARaceThatTheIndicesShowIsRefused) {
  for (const char* block : {
           "(1, n): y[p] = y[p-1] + x[p]",
           "(n - 1): y[p] += y[p + 1]",
           "(n - 1, 0, -1): y[p] = y[p - 1]",
           "(0, n - 2, 2): y[p] = y[p + 2]",
           "(lo, hi): y[p] = y[p - 1]",
           "(100, n): y[p] = y[p - 100]",
           "(d): y[p + 1] = y[p]",
           "(n): y[p] = y[p - 1] if p > 0 else 0",
           "(n):\n if p >= 100: y[p] = y[p - 100]",
           "(1, n):\n if k > 0: y[p] = y[p - 1]",
           "(1, n): q = p - 1; y[p] = y[q]",
           "(n): y[p] = y[n - 1 - p]",
           "(n): y[p] = y[(p + 1) % n]",
           "(n): y[p] /= y[0]",
           "(n): y[p] /= y[-1]",
           "(n): y[p] /= y[n // 2]",
           "(n): y[p] /= y[lo]",
           "(n): y[p] /= sum(y)",
           "(n): y[p] = sum(y[j] for j in range(p))",
           "(n): y[p] = (u @ (u.T @ y))[p]",
           "(1, n): y[at[p]] = y[at[p - 1]]",
           "(n): y[0] = y[0] + x[p]",
           "(n): y[0] += x[p]; x[p] = y[0]",
           "(n):\n if x[p] > y[0]: y[0] = x[p]",
           "(1, n):\n for j in range(m): u[p, j] = u[p - 1, j]",
           "(n):\n for j in range(m): u[p, j] -= u[k, j]",
           "(n):\n if 4 <= p < n - 4: y[p] = y[p - 1]",
           "(m, n * m): flat[p] = flat[p - m]",
           "(n * m):\n i = p // m; j = p % m\n if i > 0: u[i, j] = u[i - 1, j]",
           "(n * m):\n i = p // m; j = p % m\n if 0 < i < n - 1 and 0 < j: u[i, j] = u[i, j - 1]",
           "(n * m): z[p % m] = z[p % m] + flat[p]",
           "(n * n): square[p // n, p % n] = square[p % n, p // n]",
       }) {
    EXPECT_THAT([&] { WarningsOf(block); }, Fails(Code::kInvalidArgument, "that another reads"))
        << block;
  }
  for (const char* block : {
           "(n): y[0] = x[p]",
           "(n): y[k] = p",
           "(n): y[p // 2] = x[p]",
           "(n): y[p % 100] = x[p]",
           "(n - 1): y[p] = 0; y[p + 1] += x[p]",
           "(n):\n for j in range(m): z[j] = u[p, j]",
           "(n):\n for j in range(m + 1): flat[p * m + j] = x[p]",
       }) {
    EXPECT_THAT([&] { WarningsOf(block); }, Fails(Code::kInvalidArgument, "another writes too"))
        << block;
  }
  EXPECT_THAT([&] { WarningsOf("(1, n):\n x[p] = 1\n y[p] = y[p - 1]\n at[p] = 0"); },
              Fails(R"(`y[p] = y[p - 1]`: the items race: one writes an element of "y")"));
}

TEST_F(RacesTest, ARaceThatOnlyTheDataOrAParameterCouldAvertGetsAWarning) {
  for (const char* block : {
           "(k, n): y[p] = y[p - k]",
           "(d): y[p + 3] = y[p]",
           "(n): y[p] = y[at[p]]",
           "(n): y[p] = x[p] - (A @ y)[p]",
           "(1, n):\n if x[p] > 0: y[p] = y[p - 1]",
           "(1, n):\n if x[p] != 0: y[p] = y[p - 1]",
           "(n):\n if x[p] == 1: y[0] = y[0] + 1",
           "(n): square[0, p] = x[p]; square[p, n - 1] = y[p]",
           "(n):\n if x[p] > 0: y[at[0]] = x[p]; at[0] += 1",
       }) {
    EXPECT_THAT(WarningsOf(block), Contains(HasSubstr("the items may race"))) << block;
  }
}

TEST_F(RacesTest, ItemsThatKeepApartAreLeftAlone) {
  for (const char* block : {
           "(n): y[p] = y[p] * 2; x[p] = y[p]",
           "(1, n): y[p] /= y[0]",
           "(1): y[0] = y[1] + sum(y)",
           "(n):\n if p == 0: y[0] = y[1]",
           "(n):\n if p == k: y[0] = y[0] + 1",
           "(n):\n if p != k: y[p] -= y[k]",
           "(1, n - 1, 2): y[p] = y[p - 1] + y[p + 1]",
           "(1 + colour, n - 1, 2): y[p] = y[p - 1] + y[p + 1]",
           "(1, n - 1):\n if p % 2 == 0: y[p] = y[p - 1] + y[p + 1]",
           "(1, n - 1):\n if p % 2 != colour: y[p] = y[p - 1] + y[p + 1]",
           "(1, n - 1):\n if at[p] == colour: y[p] = y[p - 1] + y[p + 1]",
           "(1, n - 1):\n for j in range(1 + p % 2, m, 2): u[p, j] = u[p - 1, j] + u[p, j - 1]",
           "(n // 2): y[2 * p] = y[2 * p + 1]",
           "(n // 2): t = y[p]; y[p] = y[n - 1 - p]; y[n - 1 - p] = t",
           "(n // 2): y[p] += y[p + n // 2]",
           "(lo): y[p] += y[p + hi]",
           "(0, n, 2 * lo): y[p] += y[p + lo]",
           "(lo, hi): y[p] = y[p - lo]",
           "(m): z[p + n] = z[p]",
           "(lo, n):\n for j in range(lo, m): u[p, j] -= u[p, hi] * u[hi, j]",
           "(1, m): u[lo % 2, p] = u[hi % 2, p - 1]",
           "(lo, hi): u[p, k - p] = u[p - 1, k - p] + u[p, k - p - 1]",
           "(n):\n for j in range(1, m): u[p, j] += u[p, j - 1]",
           "(n):\n for j in range(m): flat[p * m + j] = x[p]",
           "(n):\n for j in range(A.indptr[p], A.indptr[p + 1]): A.data[j] *= x[p]",
           "(n): y[at[p]] = x[p]",
           "(n): y[at[p]] += x[p]; y[0] -= 1",
           "(n): y[0] = 1",
           "(n):\n for j in range(n): v = x[p] * x[j]; square[p, j] = v; square[j, p] = v",
           "(n * m):\n i = p // m; j = p % m\n if i % 2 == 1: u[i, j] = u[i - 1, j]",
           "(n * m): z[p % m] += flat[p]",
           "(n):\n if x[p] > 0: at[0] = p",
           "(n):\n q = 0\n for j in range(n):\n  if j == p: q = j\n y[q] = x[p]",
           "(n):\n for j in range(n):\n  if at[j] != p: break\n  y[j] = p",
       }) {
    EXPECT_THAT(WarningsOf(block), Not(Contains(HasSubstr("race")))) << block;
  }
}

}  // namespace
}  // namespace reprise::test
