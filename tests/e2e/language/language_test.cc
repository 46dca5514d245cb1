// What the statements and expressions of the array language compute.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::NanSensitiveDoubleNear;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class LanguageTest : public SessionTest {
 protected:
  // Evaluates all the scalar expressions in one program, after what `preamble` declares and runs.
  void ExpectValues(std::string preamble, const Arguments& arguments,
                    const std::vector<std::pair<std::string, double>>& cases,
                    double tolerance = 0) const {
    for (size_t k = 0; k < cases.size(); ++k) {
      preamble += "nodes { compute: 'out[" + std::to_string(k) + "] = " + cases[k].first + "' }\n";
    }
    preamble += "buffers { name: 'out' shape: '" + std::to_string(cases.size()) + "' }";
    const Executable program = Instantiate(preamble, arguments);
    program.Replay();
    const std::vector<double> out = Read(program, "out");
    for (size_t k = 0; k < cases.size(); ++k) {
      EXPECT_THAT(out[k], NanSensitiveDoubleNear(cases[k].second, tolerance)) << cases[k].first;
    }
  }
};

TEST_F(LanguageTest, TheRightSideIsReadInFullBeforeTheLeftIsWritten) {
  const Graph graph = Load(R"graph(
    buffers { name: "reversed" shape: "n" }
    buffers { name: "left" shape: "n" }
    buffers { name: "right" shape: "n" }
    buffers { name: "centred" shape: "n" }
    buffers { name: "copy" shape: "n" }
    nodes { compute: "t = reversed; reversed[i] = reversed[n-1-i]; copy = t" }
    nodes { compute: "left[i] = left[(i + 1) % n]" }
    nodes { compute: "right[i] = right[i - 1] if i > 0 else -1" }
    nodes { compute: "centred -= centred[n // 2] + sum(centred)" })graph");
  for (const int n : {0, 1, 2, 33, 1025, 40000}) {
    SCOPED_TRACE(n);
    std::vector<double> x(n);
    std::iota(x.begin(), x.end(), 0);
    const Executable program = Instantiate(graph, {{"reversed", Upload(x)},
                                                   {"left", Upload(x)},
                                                   {"right", Upload(x)},
                                                   {"centred", Upload(x)}});
    EXPECT_EQ(program.Replay().reason, Reason::kCompleted);
    const auto expect = [&](const char* name, const auto& element) {
      std::vector<double> expected(n);
      for (int i = 0; i < n; ++i) expected[i] = element(i);
      EXPECT_EQ(Read(program, name), expected) << name;
    };
    const int middle = n / 2;
    expect("reversed", [&](int i) { return n - 1 - i; });
    expect("copy", [&](int i) { return i; });
    expect("left", [&](int i) { return (i + 1) % n; });
    expect("right", [&](int i) { return i - 1; });
    expect("centred", [&](int i) { return i - middle - 0.5 * n * (n - 1); });
  }
}

TEST_F(LanguageTest, SubscriptsRunOverAxesOrPickOne) {
  const Executable program =
      Instantiate(R"graph(
    params { name: "k" i64: 1 }
    buffers { name: "u" shape: ["2", "3"] }
    buffers { name: "S" shape: ["2", "2"] }
    buffers { name: "W" shape: ["2", "1", "2", "2"] type: I32 }
    buffers { name: "v" shape: "3" }
    buffers { name: "order" shape: "3" type: U8 }
    nodes { compute: "u[k] = v[order]; u[0, j] = 7; u[i, k + 1] += 100 * (i + 1)" }
    nodes { compute: "S[i, j] = 10 * i + j; S[i, j] = S[j, i]" }
    nodes { compute: "W[a, b, c, d] = 1000 * a + 100 * b + 10 * c + d" })graph",
                  {{"v", Upload({1, 2, 3})}, {"order", Upload<uint8_t>({2, 0, 1})}});
  program.Replay();
  EXPECT_THAT(Read(program, "u"), ElementsAre(7, 7, 107, 3, 1, 202));
  EXPECT_THAT(Read(program, "S"), ElementsAre(0, 10, 1, 11));
  EXPECT_THAT(Read<int32_t>(program, "W"), ElementsAre(0, 1, 10, 11, 1000, 1001, 1010, 1011));
}

TEST_F(LanguageTest, OperatorsAndTypes) {
  ExpectValues(R"(
      params { name: "seven" i64: 7 }
      params { name: "most" i64: 9223372036854775807 }
      params { name: "zero" f64: 0 }
      params { name: "pi" f64: 3 }
      buffers { name: "f" shape: "3" type: F32 }
      buffers { name: "w" shape: "2" type: I32 }
      buffers { name: "b" shape: "2" type: U8 }
      nodes { compute: "widened = 1; half = widened / 2; widened = widened + half; sin = 5" })",
               {{"f", Upload<float>({16777216, 1, 1})},
                {"w", Upload<int32_t>({2147483647, 1})},
                {"b", Upload<uint8_t>({200, 100})}},
               {{"seven / 2", 3.5},
                {"-seven // 2", -4},
                {"-seven % 3", 2},
                {"seven % -3", -2},
                {"-7.5 // 2", -4},
                {"-7.5 % 2", 0.5},
                {"-2 ** 2 + 2 ** 3 ** 2", 508},
                {"(seven & 5 | 8) ^ 1", 12},
                {"(1 << seven) + (-seven >> 1)", 124},
                {"(1 << 10 * seven) + (-seven >> 10 * seven)", -1},
                {"1 < seven <= 7 != 8", 1},
                {"1 < seven < 7", 0},
                {"(seven > 0) + (seven and 3) + (not seven)", 2},
                {"most + 1 < 0", 1},
                {"(-most - 1) // -1 < 0", 1},
                {"most - 1 < most", 1},
                {"-1 < u64(seven)", 1},
                {"w[0] + w[1]", -2147483648.0},
                {"sum(w)", 2147483648.0},
                {"b[0] + b[1]", 44},
                {"sum(b)", 300},
                {"0.1 * f[1]", 0.1F},
                {"0.1 * w[1]", 0.1},
                {"f[0] + f[1]", 16777216},
                {"sum(f)", 16777218},
                {"i64(-2.9 + zero)", -2},
                {"round(2.5 + zero) + 10 * round(3.5 + zero)", 42},
                {"1 / zero", kInfinity},
                {"1 / abs(zero)", kInfinity},
                {"1 / abs(-zero)", kInfinity},
                {"minimum(1, zero / zero)", kNan},
                {"maximum(zero / zero, 1)", kNan},
                {"(1e16 + zero + 1) - 1e16", 0},
                {"widened", 1.5},
                {"pi + sin", 8}});
}

TEST_F(LanguageTest, Functions) {
  constexpr double x = 0.3;
  ExpectValues("params { name: 'x' f64: 0.3 }", {},
               {{"sqrt(x)", std::sqrt(x)},
                {"abs(-x)", x},
                {"sign(-x)", -1},
                {"floor(-x)", -1},
                {"ceil(x)", 1},
                {"exp(x)", std::exp(x)},
                {"expm1(x)", std::expm1(x)},
                {"log(x)", std::log(x)},
                {"log1p(x)", std::log1p(x)},
                {"sin(x)", std::sin(x)},
                {"cos(x)", std::cos(x)},
                {"tan(x)", std::tan(x)},
                {"asin(x)", std::asin(x)},
                {"acos(x)", std::acos(x)},
                {"atan(x)", std::atan(x)},
                {"atan2(x, -2)", std::atan2(x, -2)},
                {"sinh(x)", std::sinh(x)},
                {"cosh(x)", std::cosh(x)},
                {"tanh(x)", std::tanh(x)},
                {"erf(x)", std::erf(x)},
                {"erfc(x)", std::erfc(x)},
                {"x ** x", std::pow(x, x)},
                {"isfinite(x)", 1},
                {"isfinite(log(-x))", 0},
                {"pi", std::numbers::pi}},
               1e-14);
}

TEST_F(LanguageTest, Reductions) {
  std::vector<double> ties(3000, 5);
  ties[70] = ties[71] = ties[2999] = 1;
  std::vector<double> holes = ties;
  holes[1500] = holes[2500] = kNan;
  ExpectValues(R"(
      buffers { name: "ties" shape: "n" }
      buffers { name: "holes" shape: "n" }
      buffers { name: "none" shape: "e" }
      buffers { name: "M" shape: ["r", "c"] type: I32 })",
               {{"ties", Upload(ties)},
                {"holes", Upload(holes)},
                {"none", Upload({})},
                {"M", Upload<int32_t>({1, -2, 2, 4}, {2, 2})}},
               {{"sum(M)", 5},
                {"min(M)", -2},
                {"max(M)", 4},
                {"norm(M)", 5},
                {"sum(M * M.T)", 9},
                {"sum(none) + norm(none)", 0},
                {"min(none)", kInfinity},
                {"max(none)", -kInfinity},
                {"max(M[0, k] for k in range(e))", -2147483648.0},
                {"argmin(ties)", 70},
                {"argmax(ties[k] for k in range(70, n))", 72},
                {"min(holes)", kNan},
                {"max(holes)", kNan},
                {"argmax(holes)", 1500},
                {"sum(k for k in range(10, 0, -3))", 22},
                {"argmin(abs(k - 5) for k in range(10, 0, -3))", 4},
                {"sum(sum(j for j in range(k)) for k in range(100))", 161700},
                {"max(min(M[j, k] for k in range(c)) for j in range(r))", 2}});
}

// Reductions are computed apart from the expression around them, yet must stay as lazy as it is.
TEST_F(LanguageTest, WhatIsNotNeededIsNotEvaluated) {
  ExpectValues(R"(
      params { name: "zero" i64: 0 }
      buffers { name: "x" shape: "n" }
      buffers { name: "none" shape: "e" })",
               {{"x", Upload({1, 2, 3})}, {"none", Upload({})}},
               {{"x[n] if zero else 1", 1},
                {"zero != 0 and 1 // zero > 0", 0},
                {"zero == 0 or x[-4] > 0", 1},
                {"1 < zero < 1 // zero", 0},
                {"argmin(none) if e > 0 else -1", -1},
                {"sum(x[k + 1] for k in range(n)) if zero else sum(x)", 6},
                {"zero > 0 and max(k // zero for k in range(n)) > 0", 0},
                {"sum(x[k + 1] if k + 1 < n else 0 for k in range(n))", 5},
                {"sum(argmin(none) if x[k] > 3 else 1 for k in range(n))", 3},
                {"sum(x[k] * sum(x) if x[k] > 2 else 0 for k in range(n))", 18},
                {"sum(none + argmin(none))", 0},
                {"sum(k for k in range(10**15)) if zero else 4", 4}});
}

TEST_F(LanguageTest, ExtentsComeFromBuffersThenFromParameters) {
  const Graph graph = Load(R"(
    params { name: "n" i64: 2 }
    buffers { name: "padded" shape: "n + 2" }
    buffers { name: "inner" shape: "n" }
    nodes { compute: "inner[i] += padded[i] + padded[i + 2] + n" })");
  const auto run = [&](const Arguments& arguments) {
    const Executable program = Instantiate(graph, arguments);
    program.Replay();
    return Read(program, "inner");
  };
  EXPECT_THAT(run({{"padded", Upload({1, 2, 3, 4, 5})}}), ElementsAre(7, 9, 11));
  EXPECT_THAT(run({{"padded", 1}}), ElementsAre(4, 4));
  EXPECT_THAT(run({{"padded", 1}, {"n", 1}, {"inner", 10}}), ElementsAre(13));
}

TEST_F(LanguageTest, AConstantFillsOnceAndReadOnlyNamesMayShareABuffer) {
  const Buffer shared = Upload(std::vector<double>(20000, 2));
  const Executable program = Instantiate(R"(
    buffers { name: "a" shape: "n" }
    buffers { name: "b" shape: "n" }
    buffers { name: "total" shape: "n" }
    nodes { compute: "total += a * b" })",
                                         {{"a", shared}, {"b", shared}, {"total", 0.5}});
  program.Replay();
  program.Replay();
  EXPECT_THAT(Read(program, "total"), Each(8.5));
}

TEST_F(LanguageTest, ShiftsWorkInShapesAndTheLowestIntegerIsNegative) {
  const Executable program = Instantiate(R"graph(
    params { name: "k" i64: 2 }
    buffers [{ name: "x" shape: "1 << k" }, { name: "y" shape: "(k + 3) >> 1" type: I64 }]
    nodes { compute: "x = -9223372036854775808; y = -9223372036854775808 + (1 << k)" })graph");
  program.Replay();
  EXPECT_EQ(Read(program, "x"), std::vector(4, -0x1p63));
  EXPECT_EQ(Read<int64_t>(program, "y"), std::vector<int64_t>(2, INT64_MIN + 4));
  EXPECT_THAT([&] { program.UpdateAndWait({{"k", -1}}); }, Fails(Code::kInvalidArgument));
}

TEST_F(LanguageTest, AMaskIsNotTakenForIndices) {
  EXPECT_THAT(
      [&] { Load("buffers { name: 'x' shape: 'n' } nodes { compute: 'x[i] = sum(x[x > 0])' }"); },
      Fails(Code::kInvalidArgument, "the mask \"x > 0\" cannot select"));
}

}  // namespace
}  // namespace reprise::test
