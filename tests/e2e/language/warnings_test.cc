// What is legal but almost surely a slip gets a warning with its line.

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

constexpr char kMistypedTarget[] =
    "buffers { name: 'x' shape: '2' } buffers { name: 'y' shape: '2' }\n"
    "nodes { compute: 'x = 1;'\n"
    "                 'y = x;'\n"
    "                 'Y = 2 * y' }";
constexpr char kMistypedTargetWarning[] =
    R"(typo.txtpb:4: node "0": `Y = 2 * y`: "Y" is never read (did you mean "y"?))";

class WarningsTest : public SessionTest {
 protected:
  std::vector<std::string> WarningsOf(const std::string& statements) const {
    return Load(R"(
      params [{ name: "k" i64: 1 }, { name: "step" i64: 1 }]
      buffers [{ name: "x" shape: "n" }, { name: "u" shape: ["n + 1", "m", "16"] },
               { name: "w" shape: "n" type: I32 }]
      nodes { compute: "x = k + step" } nodes { compute: ')" +
                statements + "' }")
        .signature()
        .warnings;
  }
};

TEST_F(WarningsTest, EachSlipHasOne) {
  for (const auto& [statements, warning] : std::vector<std::pair<std::string, std::string>>{
           {"t = x; t += 1", R"("t" is never read)"},
           {R"(for p in prange(n):\n t = 0; t += x[p]; x[p] = 1)", R"("t" is never read)"},
           {"u[i, j, k] = 1", R"("k" is a parameter, so it picks one position)"},
           {"u[i, j, n] = 1", R"("n" is an extent, so it picks one position)"},
           {"x[stpe] = 1", R"(runs over its axis (did you mean "step"?))"},
           {R"(for p in prange(n):\n for k in range(3): x[p] += 1\n x[p] = k)",
            "the graph's again"},
           {"x =- 1", R"((did you mean "-="?))"},
           {"x =+1", R"((did you mean "+="?))"},
           {"x = 1 / (n ^ 2)", "is exclusive or"},
           {"x = 10^6", "is exclusive or"},
           {"x = w^2", "is exclusive or"},
           {"x = w * 10**10", R"("10**10" does not fit I32, so it wraps)"},
           {R"(for p in prange(n): w[p] += 2**32)", "so it wraps"},
           {"w = 2**31", "2147483648 does not fit I32"},
           {"w = w // 0", "divided by zero"},
           {"x[n] = 0", R"(the index "n" is outside "x", which is [n] and counts from 0)"},
           {"x = u[0, 0, 16]", R"(the index "16" is outside)"},
           {"x = sum(j for j in range(0, n, 0))", "the step of a range is 0"}}) {
    EXPECT_THAT(WarningsOf(statements), ElementsAre(HasSubstr(warning))) << statements;
  }
  EXPECT_THAT(Load("params { name: 'rtol' f64: 1 }").signature().warnings,
              ElementsAre(HasSubstr(R"(:1: parameter "rtol": nothing uses it)")));
}

TEST_F(WarningsTest, WhatIsMeantHasNone) {
  for (const char* statements :
       {"_t = x", "u[i, j, +k] = 1", "u[n, j] = 1", "u[step, j] = 1", "x[k] = 1", "x[row] = 1",
        "j = 2; u[j, i] = 1", "x =-1", "w[i] = w[i ^ 2] ^ 0x2", "w = w * 0xdeadbeef + -1"}) {
    EXPECT_THAT(WarningsOf(statements), IsEmpty()) << statements;
  }
  int examples = 0;
  for (const auto& file : std::filesystem::directory_iterator(ExamplePath(""))) {
    if (file.path().extension() != ".txtpb") continue;
    EXPECT_THAT(session_.LoadFile(file.path()).signature().warnings, IsEmpty());
    ++examples;
  }
  EXPECT_GE(examples, 12);
}

TEST_F(WarningsTest, TheirNumberIsBounded) {
  std::string statements;
  for (int k = 0; k < 1000; ++k) statements += "t" + std::to_string(k) + " = 1;";
  const std::vector<std::string> warnings = WarningsOf(statements);
  ASSERT_THAT(warnings, SizeIs(21));
  EXPECT_THAT(warnings.back(), HasSubstr("more warnings follow"));
}

TEST_F(WarningsTest, TheLibraryAndEveryCommandThatLoadsAGraphShowThem) {
  const Scratch folder;
  const std::string file = folder.Write("typo.txtpb", kMistypedTarget);
  EXPECT_THAT(session_.LoadFile(file).signature().warnings, ElementsAre(kMistypedTargetWarning));

  const auto cli = [&](const std::vector<std::string>& words, const Environment& environment = {}) {
    const Outcome outcome = RunProgram(SharedDaemon().Cli(words), environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
  };
  const std::string line = std::string("reprise: warning: ") + kMistypedTargetWarning + "\n";
  for (const char* command : {"check", "explain", "run"}) EXPECT_EQ(cli({command, file}).err, line);
  EXPECT_EQ(cli({"submit", "warned", file}).err, line);
  EXPECT_EQ(cli({"update", "warned", file}).err, line);
  EXPECT_EQ(cli({"destroy", "warned"}).err, "");

  const Outcome quiet = cli({"check", file, "--json"}, {{"REPRISE_WARNINGS", "0"}});
  EXPECT_EQ(quiet.err, "");
  EXPECT_EQ(nlohmann::json::parse(quiet.out)["warnings"],
            nlohmann::json::array({kMistypedTargetWarning}));
}

TEST_F(WarningsTest, AnErrorHasTheLineOfItsStatementToo) {
  for (const char* wrong : {"y[p] = z", "y[p] = (1"}) {
    EXPECT_THAT(
        [&] {
          Load(std::string("buffers { name: 'y' shape: 'n' } nodes { compute:\n"
                           "  'for p in prange(n):\\n'\n  '  y[p] = 1\\n'\n  '  ") +
               wrong + "' }");
        },
        ::testing::Throws<Error>(::testing::Property(
            &Error::message, AllOf(StartsWith("<string>:4: "), HasSubstr(wrong)))));
  }
}

}  // namespace
}  // namespace reprise::test
