// Neighbouring sorts and clients' kernels keep their own edges, under as few guards as they need.
#include <nlohmann/json.hpp>
#include <string>

#include "absl/strings/substitute.h"
#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kDeclarations[] = R"(
  params [{ name: "n" i64: 64 }, { name: "at" i64: 0 }]
  buffers [{ name: "a" shape: "n" }, { name: "b" shape: "n" }, { name: "c" shape: "n" }, { name: "d" shape: "n" }]
  nodes { compute: "a = 0; b = 0; c = 0; d = 0" }
  modules { name: "m" cuda_source:
    "extern \"C\" __global__ void add(const double* x, double* y) { y[threadIdx.x] += x[threadIdx.x] + 1; }" })";

// to += from + 1
std::string Add(const std::string& name, const std::string& from, const std::string& to) {
  return absl::Substitute(
      R"(nodes { name: "$0" kernel { module: "m" entry: "add" grid: "1" block: "n"
                                     args { read: "$1" } args { read_write: "$2" } } })",
      name, from, to);
}
std::string Loop(const std::string& nodes) {
  return "nodes { loop { max_iterations: '3' " + nodes + " } }";
}
std::string Diamond() {
  return Add("top", "d", "a") + Add("left", "a", "b") + Add("right", "a", "c") +
         Add("join", "b", "c");
}

class GroupsTest : public SessionTest {
 protected:
  void SetUp() override {
    if (BackendUnderTest() == "cpu") GTEST_SKIP() << "the CPU back end runs no `kernel` node";
    session_ = daemon_.emplace(std::vector<std::string>{"--slice", "0s"}).Open({.kernels = true});
  }

  Executable Run(const std::string& nodes, int conditionals, int width) {
    const Graph graph = Load(kDeclarations + nodes);
    plan_ = graph.Explain({}, LoopMode::kWhile);
    const nlohmann::json json = nlohmann::json::parse(plan_.json);
    EXPECT_EQ(json["conditional_nodes"], conditionals) << plan_.text;
    EXPECT_EQ(json["width"], width) << plan_.text;
    Executable executable = Instantiate(graph);
    EXPECT_TRUE(executable.Replay().ok());
    return executable;
  }

  std::optional<Daemon> daemon_;
  Explanation plan_;
};

TEST_F(GroupsTest, ADiamondInALoopIsItsFourKernelsAndTheCheck) {
  const Executable diamond = Run(Loop(Diamond()), 1, 2);
  EXPECT_THAT(Read(diamond, "b"), Each(9));
  EXPECT_THAT(Read(diamond, "c"), Each(28));
  EXPECT_EQ(nlohmann::json::parse(plan_.json)["loops"][0]["kernels"], 1);
  for (const char* edge : {"n1_0 -> n1_1;", "n1_0 -> n1_2;", "n1_1 -> n1_3;", "n1_2 -> n1_3;"})
    EXPECT_THAT(plan_.dot, HasSubstr(edge));
  EXPECT_THAT(plan_.dot, Not(HasSubstr("n1_1 -> n1_2")));
  EXPECT_EQ(diamond.UpdateAndWait({{"n", 32}}).path, UpdatePath::kInPlace);
}

TEST_F(GroupsTest, WhatNothingCanSkipHasNoGuard) {
  EXPECT_THAT(Read(Run(Diamond(), 0, 2), "c"), Each(5));
  const Executable mixed = Run(Loop(Compute("d += 1") + Add("one", "d", "a") +
                                    Compute("c = a / max(a)") + Add("two", "c", "b")),
                               1, 1);
  EXPECT_THAT(Read(mixed, "b"), Each(6));
}

TEST_F(GroupsTest, BarriersAndAfterAreEdgesAndAComputeNodeDoesNotPartNeighbours) {
  const std::string first = Add("first", "a", "b");
  const std::string second = Add("second", "c", "d");
  const auto width = [&](const std::string& nodes) {
    return nlohmann::json::parse(Load(kDeclarations + nodes).Explain().json)["width"];
  };
  EXPECT_EQ(width(first + second + Compute("b *= 2")), 2);
  EXPECT_EQ(width(first + "nodes { barrier {} }" + second), 1);
  EXPECT_EQ(width(first + "nodes { name: 'via' after: 'first' empty {} } nodes { after: 'via'" +
                  second.substr(second.find("name"))),
            1);
}

TEST_F(GroupsTest, ABranchOrAnotherLoopMakesOneGuardForTheWholeGroup) {
  const std::string branch = "nodes { branch { condition: 'iteration == 1' then_" +
                             Add("one", "d", "a") + "then_" + Add("two", "d", "b") + " } }";
  EXPECT_THAT(Read(Run(Loop(branch), 2, 2), "b"), Each(1));
  // Each pass of the inner loop ends a time slice, and the next launch must not repeat the kernels.
  const Executable nested = Run(
      Diamond() + Loop(Add("again", "c", "a") + Loop(Compute("d += 0")) + Add("last", "a", "b")), 5,
      2);
  EXPECT_THAT(Read(nested, "a"), Each(19));
  EXPECT_THAT(Read(nested, "b"), Each(2 + 8 + 14 + 20));
}

TEST_F(GroupsTest, NoKernelRunsAfterAFailure) {
  const std::string add = Add("add", "d", "b");
  for (const std::string& nodes :
       {Loop(Compute("a = d[at]") + "nodes { barrier {} }" + add),
        Loop(add + "until: 'a[at * iteration] > 5'"),
        Loop(add + Compute("c = b / max(b); a = c + d[at]")),
        Loop(Compute("d = 0") + add +
             Compute("c = b / max(b); a[i] = c[i] + d[at * (i == n - 1)]"))}) {
    const Executable executable = Instantiate(kDeclarations + nodes, {{"at", 99}});
    EXPECT_THAT([&] { executable.Replay(); }, Fails(Code::kOutOfRange, "99"));
    EXPECT_THAT(Read(executable, "b"), Each(nodes.find("barrier") == std::string::npos ? 1 : 0));
  }
}

using SortGroupsTest = SessionTest;

TEST_F(SortGroupsTest, SortsSideBySideHaveScratchOfTheirOwn) {
  const Executable sorts =
      Instantiate(R"(
    buffers [{ name: "a" shape: "n" }, { name: "b" shape: "n" }, { name: "c" shape: "n" }]
    nodes { sort { keys { buffer: "a" } values: "c" } }
    nodes { sort { keys { buffer: "b" order: DESCENDING } } }
    nodes { sort { keys { buffer: "c" } values: ["a", "b"] } })",
                  {{"a", Upload({3, 1, 2})}, {"b", Upload({4, 6, 5})}, {"c", Upload({8, 9, 7})}});
  sorts.Replay();
  EXPECT_THAT(Read(sorts, "a"), ElementsAre(2, 3, 1));
  EXPECT_THAT(Read(sorts, "b"), ElementsAre(5, 4, 6));
}

}  // namespace
}  // namespace reprise::test
