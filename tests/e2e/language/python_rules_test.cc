// Where the language could differ from Python and NumPy, it agrees with them or refuses. The
// expected values are theirs.

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;

class PythonRulesTest : public SessionTest {
 protected:
  static constexpr char kNames[] = R"(
    params { name: "three" i64: 3 }
    buffers [{ name: "x" shape: "n" }, { name: "k" shape: "n" type: I64 },
             { name: "h" shape: "n" type: U64 }, { name: "D" shape: ["n", "n"] },
             { name: "R" shape: ["n", "m"] }, { name: "S" shape: ["m", "n"] }])";

  // The message with which the statements are refused.
  std::string Refusal(const std::string& statements) const {
    try {
      Load(kNames + ("nodes { compute: '" + statements + "' }"));
    } catch (const Error& error) {
      return error.message();
    }
    return "accepted";
  }

  void ExpectRefused(const std::vector<std::pair<std::string, std::string>>& cases) const {
    for (const auto& [statements, message] : cases)
      EXPECT_THAT(Refusal(statements), ::testing::HasSubstr(message)) << statements;
  }
};

TEST_F(PythonRulesTest, ArithmeticGivesPythonsValues) {
  constexpr double kInf = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<std::string, double>> cases = {
      {"x[0] * 10**20", 1e20},
      {"x[0] / 2**64", 0x1p-64},
      {"x[0] / 2**63", 0x1p-63},
      {"x[0] * 10**-8", 1e-8},
      {"x[0] * -2**63 * 2", -0x1p64},
      {"10**308", 1e308},
      {"99999999999999999999", 1e20},
      {"4294967296 * 4294967296", 0x1p64},
      {"9223372036854775807 + 1", 0x1p63},
      {"(1 << 70) + (-(1 << 70) >> 69)", 0x1p70},
      {"10**30 + 7 - 10**30", 7},
      {"10**50 % 7", 2},
      {"-10**50 % 7", 5},
      {"-10**50 // 10**49 - -7 // 2", -6},
      {"(2**64 + 5) & -2**64 | 1 ^ ~2**70", -0x1p70},
      {"9007199254740993 / 3", 3002399751580331},
      {"1 / 10**308", 1e-308},
      {"abs(-2**63)", 0x1p63},
      {"(-1)**(10**30 + 1) + 0**0 + 0**5", 0},
      {"(2**53 + 1 > 2.0**53) + (10**30 < 10**30 + 1) + (nan != nan) + (10**30 < inf)", 4},
      {"0.1 * 3 - 0.3", 5.551115123125783e-17},
      {"1 / (x[0] * -0.0)", -kInf},
      {"-inf * x[0]", -kInf},
      {"isfinite(nan * x[0])", 0},
      {"three ** -2", 1.0 / 9},
      {"h[0] < 2**64", 1},
      {"h[0] & (1 << 64) - 2**63 == 2**63", 1},
      {"h[0] / 2**64", 1},
      {"1e16 // 3", 3333333333333333},
      {"1e16 * x[0] // 3", 3333333333333333},
      {"-1e16 * x[0] // 3", -3333333333333335},
      {"f32(24616480 * x[0]) // 3", 8205493},
      {"x[-1] + x[-3]", 4},
      {"(2 * x)[-1 - 1]", 4},
      {"D[-1, 0] + sum(D[-1]) + sum(D.T[-2])", 36.125},
  };
  std::string description = R"(
    params { name: "three" i64: 3 }
    buffers [{ name: "x" shape: "n" }, { name: "h" shape: "1" type: U64 },
             { name: "D" shape: ["n", "n"] }]
    nodes { compute: "D[-1] = 7; D[i, -2] += 1\n"
                     "for p in prange(1): D[-1, 0] -= 1; D[-3, -2] = 0" })";
  for (size_t k = 0; k < cases.size(); ++k)
    description += "nodes { compute: 'out[" + std::to_string(k) + "] = " + cases[k].first + "' }";
  description += "buffers { name: 'out' shape: '" + std::to_string(cases.size()) + "' }";
  const Executable program = Instantiate(
      description, {{"x", Upload({1, 2, 3})}, {"h", Upload<uint64_t>({UINT64_MAX})}, {"D", 0.125}});
  program.Replay();
  const std::vector<double> out = Read(program, "out");
  for (size_t k = 0; k < cases.size(); ++k) EXPECT_EQ(out[k], cases[k].second) << cases[k].first;

  program.Update({{"x", Upload({1, 2})}, {"D", session_.Zeros<double>({2, 2})}});
  EXPECT_THAT([&] { program.Replay(); }, Fails(Code::kOutOfRange, "index -3 is outside"));
}

TEST_F(PythonRulesTest, WhatPythonOrNumPyWouldRaiseIsRefused) {
  ExpectRefused({
      {"x = 1 / 0", "division by zero; for an infinity or a NaN, write inf or nan"},
      {"x = 1.5 % (2 - 2)", "division by zero"},
      {"x = 0 ** -1", "zero is raised to a negative power"},
      {"x = (-8) ** (1 / 3)", "complex"},
      {"x = 10 ** 309", "too large even for F64"},
      {"x = 9 ** 9 ** 9 ** 9", "too large even for F64"},
      {"x = 1 << 10 ** 30", "too large even for F64"},
      {"x = 1 << -1", "the count of a shift is negative"},
      {"x = 010", "no octal numbers"},
      {"x[i] = k[i] ** -1", "cast it with f64()"},
      {"x = h % 2**64", R"("2**64" does not fit I64, yet meets an integer)"},
      {"x = three * 0x9E3779B97F4A7C15 % 7", "f64() or u64()"},
      {"x[i] = k[i] if three else 10**20", "does not fit I64"},
      {"k = i64(-2**63 - 1)", "does not fit 64 bits"},
      {"x = sum(j for j in range(10**19))", R"("10**19" does not fit I64)"},
      {"x = x ^ 2", R"(a power is "**")"},
  });
}

TEST_F(PythonRulesTest, WhatWouldMeanSomethingElseIsRefused) {
  ExpectRefused({
      {"D = dot(D, D)", "write a @ b"},
      {"D = dot(R, S)", "write a @ b"},
      {"R = dot(R, R)", "write a @ b"},
      {"R = 2 * dot(R, R) + 1", "write a @ b"},
      {"t = R; t = dot(R, R); R = t", "write a @ b"},
      {"R /= sqrt(dot(R, R))", "accepted"},
      {"R = dot(R, R) * R", "accepted"},
      {"R = dot(x, x)", "accepted"},
      {"x = dot(D, x)", "write a @ b"},
      {"x = dot(R, R)", "accepted"},
      {"x[iteration] = 1", "outside a loop"},
      {R"(for p in prange(n): x[p] = 1\n  k = 2)", "the indentation matches no block"},
      {R"(for p in prange(n):\n\tx[p] = 1\n        k[p] = 2)", "mixes tabs and spaces"},
      {R"(x = 1  # one\rk = 2)", R"(but found "k")"},
      {"for p in prange(n): x[p] = np.sqrt(x[p])", "no modules and no methods"},
  });
}

TEST_F(PythonRulesTest, ANameOfPythonsIsNotTakenForATypingError) {
  for (const auto& [statements, ending] : std::vector<std::pair<std::string, std::string>>{
           {"for p in prange(n): x[p] = log10(x[p])", "use log(x) / log(10)"},
           {"for p in prange(n): x[p] = float(k[p])", "use f64(x)"},
           {"for p in prange(n): x[p] = arctan(x[p])", "use atan(x)"},
           {"for p in prange(n): x[p] = asinh(x[p])", R"(there is no function "asinh")"},
           {"x = det(D)", R"(there is no function "det")"},
           {"x = sqtr(x)", R"((did you mean "sqrt"?))"},
           {"x = x[i]", "or from `for i in range(...)`"},
           {"x[i] = e", "use exp(1)"},
           {"x = phi", "is read before it is assigned"},
           {"x = Inf", R"((did you mean "inf"?))"},
           {"x = X", R"((did you mean "x"?))"}}) {
    EXPECT_THAT(Refusal(statements), EndsWith(ending));
  }
}

TEST_F(PythonRulesTest, AnAdditionInABlockMustFitAsItMustOutside) {
  const Executable program = Instantiate(R"graph(
    params [{ name: "a" i64: 0 }, { name: "b" i64: 0 }, { name: "c" i64: 0 }]
    buffers [{ name: "own" shape: "n" type: I32 }, { name: "all" shape: "2" type: U8 },
             { name: "wide" shape: "n" type: U64 }]
    nodes { compute: "own = 5; all = 100; wide = 1\n"
                     "for p in prange(n):\n"
                     "  own[p] += i64(a); all[1] -= i32(b if p % 1000 == 0 else 0); wide[p] += i64(c)" })graph",
                                         {{"n", 50000}, {"a", -2147483653}, {"b", -3}, {"c", -1}});
  program.Replay();
  EXPECT_EQ(Read<int32_t>(program, "own"), std::vector<int32_t>(50000, INT32_MIN));
  EXPECT_THAT(Read<uint8_t>(program, "all"), ElementsAre(100, 250));
  EXPECT_EQ(Read<uint64_t>(program, "wide"), std::vector<uint64_t>(50000, 0));
  const auto expect_failure = [&](int64_t a, int b, int c, const std::string& message) {
    program.Update({{"a", a}, {"b", b}, {"c", c}});
    EXPECT_THAT([&] { program.Replay(); }, Fails(Code::kOutOfRange, message));
  };
  expect_failure(4294967301, 0, 0, "the value 4294967306 does not fit I32");
  expect_failure(2147483643, 0, 0, "the value 2147483648 does not fit I32");
  expect_failure(0, 3, 0, "the value -2 does not fit U8");
  expect_failure(0, 0, -2, "the value -1 does not fit U64");
}

}  // namespace
}  // namespace reprise::test
