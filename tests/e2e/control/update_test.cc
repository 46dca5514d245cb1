// Whole-graph updates: with new arguments, and from another graph.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string Node(const std::string& name, const std::string& statements,
                 const std::string& after = "") {
  return "nodes { name: '" + name + "' compute: '" + statements + "' after: [" + after + "] }\n";
}

std::string Loop(const std::string& name, const std::string& nodes) {
  return "nodes { name: '" + name + "' loop { max_iterations: '2' " + nodes + " } }\n";
}

constexpr char kVectors[] = R"(
  params [{ name: "n" i64: 1024 }, { name: "k" f64: 1 }]
  buffers [{ name: "A" shape: "n" }, { name: "B" shape: "n" }, { name: "C" shape: "n" }]
)";

// start + slope * i.
std::vector<double> Line(double start, double slope) {
  std::vector<double> values(1024);
  for (int i = 0; i < 1024; ++i) values[i] = start + slope * i;
  return values;
}

// The parameter is the kind of the node that joins the diamond's two sides, if any.
class DiamondTest : public SessionTest, public ::testing::WithParamInterface<std::string> {
 protected:
  Executable Diamond() const {
    const std::string& join = GetParam();
    std::string nodes = Node("top", "A += 1") + Node("left", "B += A") + Node("right", "C -= A");
    if (join == "empty") nodes += "nodes { name: 'join' after: ['left', 'right'] empty {} }";
    if (join == "barrier") nodes += "nodes { barrier {} }";
    nodes += Node("bottom", "B -= 1; C -= 1", join == "empty" ? "'join'" : "");
    return Instantiate(kVectors + nodes, first_);
  }

  void ExpectFiveReplaysOfEachSet(const Executable& diamond) const {
    const auto values = [](const Argument& bound) {
      return std::get<Buffer>(bound.value).Read<double>();
    };
    EXPECT_EQ(values(first_[0]), Line(6, 1));
    EXPECT_EQ(values(first_[1]), Line(25, 6));
    EXPECT_EQ(values(first_[2]), Line(975, -4));
    EXPECT_EQ(values(second_[0]), Line(8, 1));
    EXPECT_EQ(values(second_[1]), Line(38, 6));
    EXPECT_EQ(values(second_[2]), Line(1298, -4));
    EXPECT_EQ(diamond.Describe().instantiations, 1);
  }

  Arguments Set(double a, double b, double c) const {
    return {{"A", Upload(Line(a, 1))}, {"B", Upload(Line(b, 1))}, {"C", Upload(Line(c, 1))}};
  }

  const Arguments first_ = Set(1, 10, 1000);
  const Arguments second_ = Set(3, 13, 1333);
};

INSTANTIATE_TEST_SUITE_P(Joins, DiamondTest, ::testing::Values("inferred", "empty", "barrier"),
                         [](const auto& join) { return join.param; });

TEST_P(DiamondTest, AnUpdateNeedNotWaitForEarlierReplays) {
  const Executable diamond = Diamond();
  for (int k = 0; k < 5; ++k) diamond.Start();
  diamond.Update(second_);
  for (int k = 0; k < 5; ++k) diamond.Start();
  ExpectFiveReplaysOfEachSet(diamond);
  EXPECT_EQ(diamond.Describe().updates, 1);
}

TEST_P(DiamondTest, TheSetsAreSwappedAfterEveryReplay) {
  const Executable diamond = Diamond();
  for (int k = 0; k < 10; ++k) {
    diamond.Start();
    diamond.Update(k % 2 == 0 ? second_ : first_);
  }
  ExpectFiveReplaysOfEachSet(diamond);
  EXPECT_EQ(diamond.Describe().updates, 10);
}

class UpdateTest : public SessionTest {
 protected:
  Graph Vectors(const std::string& nodes) const { return Load(kVectors + nodes); }

  // Replays, and expects every element of A, B and C to have these values.
  static void ExpectReplay(const Executable& program, double a, double b, double c) {
    program.Replay();
    EXPECT_THAT(Read(program, "A"), Each(a));
    EXPECT_THAT(Read(program, "B"), Each(b));
    EXPECT_THAT(Read(program, "C"), Each(c));
  }

  const std::string a_ = Node("a", "A += k");
  const std::string b_ = Node("b", "B += 2 * k");
  const std::string c_ = Loop("repeat", Node("c", "C += k"));
  const Graph graph_ = Vectors(a_ + b_ + c_);
};

TEST_F(UpdateTest, ResubmitUntil) {
  const Executable counter =
      Instantiate("buffers { name: 'counter' type: I32 }" + Node("a", "counter += 1") +
                  Node("b", "counter += 1") + Node("c", "counter += 3"));
  EXPECT_THAT(Read<int32_t>(counter, "counter"), ElementsAre(0));
  int calls = 0;
  EXPECT_EQ(counter.ReplayUntil([&] { return ++calls == 3; }).instantiations, 1);
  EXPECT_THAT(Read<int32_t>(counter, "counter"), ElementsAre(15));
}

TEST_F(UpdateTest, AParameterChangesInEveryNodeOfOneExecutable) {
  const Executable updated = Instantiate(graph_);
  const Executable other = Instantiate(graph_);
  EXPECT_EQ(updated.UpdateAndWait({{"k", 10}}).path, UpdatePath::kInPlace);
  ExpectReplay(updated, 10, 20, 20);
  ExpectReplay(other, 1, 2, 2);
}

TEST_F(UpdateTest, WhatIsNotGivenKeepsItsValue) {
  const Executable program = Instantiate(graph_, {{"k", 3}, {"A", 100}});
  ExpectReplay(program, 103, 6, 6);
  const Updated nothing = program.UpdateAndWait({});
  EXPECT_EQ(nothing.path, UpdatePath::kInPlace);
  EXPECT_THAT(nothing.cause, IsEmpty());
  ExpectReplay(program, 106, 12, 12);
  program.Update(Vectors(a_ + b_ + c_), {{"B", -6}});
  ExpectReplay(program, 109, 0, 18);
}

TEST_F(UpdateTest, AnExtentShrinksAndGrows) {
  const Executable program = graph_.Instantiate({}, StagedMode());
  ExpectReplay(program, 1, 2, 2);
  for (const size_t n : {512, 0, 5000}) {
    EXPECT_EQ(program.UpdateAndWait({{"n", n}}).path, UpdatePath::kInPlace);
    ExpectReplay(program, 1, 2, 2);
    EXPECT_EQ(program.GetBuffer("C").size(), n);
  }
  const Buffer bound = Upload({7, 7});
  program.Update({{"A", bound}});
  ExpectReplay(program, 8, 2, 2);
  EXPECT_EQ(program.GetBuffer("C").size(), 2);
}

TEST_F(UpdateTest, AnUpdateThatFailsChangesNothing) {
  const Executable program = Instantiate(graph_, {{"A", Upload({5, 5})}});
  const auto refused = [&] { program.UpdateAndWait({{"k", 9}, {"B", 9}, {"C", Upload({1})}}); };
  EXPECT_THAT(refused, Fails(Code::kInvalidArgument, R"(buffer "C" has 1 rows)"));
  ExpectReplay(program, 6, 2, 2);
  EXPECT_EQ(program.Describe().updates, 0);
}

TEST_F(UpdateTest, AnotherGraphBringsOtherKernelsAndParameters) {
  const Executable program = Instantiate(graph_, {{"k", 2}});
  ExpectReplay(program, 2, 4, 4);
  const Graph other = Vectors("params { name: 'extra' f64: 5 }" + Node("a", "A *= extra") +
                              Node("b", "B = -k") + Loop("repeat", Node("c", "C *= C")));
  EXPECT_EQ(program.UpdateAndWait(other, {}).path, UpdatePath::kInPlace);
  other.Destroy();
  ExpectReplay(program, 10, -2, 256);
  program.Update({{"extra", 0.5}, {"C", 2}});
  ExpectReplay(program, 5, -2, 16);
  EXPECT_EQ(program.Describe().instantiations, 1);
}

TEST_F(UpdateTest, OtherTopologyIsRefusedWithTheFirstDifference) {
  const Executable program = Instantiate(graph_);
  double replays = 0;
  const auto expect_refused = [&](const std::string& nodes, const std::string& message) {
    EXPECT_THAT([&] { program.UpdateAndWait(Vectors(nodes), {{"k", 9}, {"A", 9}}); },
                Fails(Code::kFailedPrecondition, "update refused: node " + message));
    ++replays;
    ExpectReplay(program, replays, 2 * replays, 2 * replays);
  };
  const std::string only_new = " in the new graph but not in the running one";
  const std::string only_running = " in the running graph but not in the new one";
  expect_refused(a_ + b_ + c_ + Node("d", "A += 1"), R"("d" is)" + only_new);
  expect_refused(a_ + c_, R"("b" is)" + only_running);
  expect_refused(a_ + Node("b", "B += A") + c_, R"("b" depends on "a")" + only_new);
  expect_refused(a_ + Node("b", "B += 1", "'a'") + c_, R"("b" depends on "a")" + only_new);
  expect_refused(a_ + c_ + b_, R"("b" depends on "repeat")" + only_new);
  expect_refused(a_ + "nodes { name: 'b' empty {} }" + c_,
                 R"("b" is of kind empty in the new graph but compute in the running one)");
  expect_refused(a_ + b_ + Loop("repeat", Loop("c", Node("c", "C += k"))),
                 R"("repeat/c" is of kind loop)");
  expect_refused(a_ + b_ + Loop("repeat", ""), R"("repeat/c" is)" + only_running);
  expect_refused(a_ + Loop("repeat", b_ + Node("c", "C += k")), R"("b" is)" + only_running);
  EXPECT_EQ(program.Describe().updates, 0);
}

TEST_F(UpdateTest, AMissingDependencyIsRefusedButARedundantOneIsNot) {
  const std::string chain = a_ + Node("b", "B += A");
  const Executable program = Instantiate(Vectors(chain + Node("c", "C += B")));
  EXPECT_THAT([&] { program.UpdateAndWait(Vectors(chain + Node("c", "C += A")), {}); },
              Fails(Code::kFailedPrecondition,
                    R"(node "c" depends on "b" in the running graph but not in the new one)"));
  ExpectReplay(program, 1, 1, 1);
  program.UpdateAndWait(Vectors(chain + Node("c", "C += B", "'a'")), {});
  ExpectReplay(program, 2, 3, 4);
}

TEST_F(UpdateTest, ShuffledIndependentNodesAreTheSameGraph) {
  const Executable program = Instantiate(graph_);
  const int64_t compilations = SharedDaemon().Status().compilations;
  EXPECT_EQ(program.UpdateAndWait(Vectors(b_ + a_ + c_), {}).path, UpdatePath::kInPlace);
  ExpectReplay(program, 1, 2, 2);
  EXPECT_EQ(SharedDaemon().Status().compilations, compilations);
}

// The CPU back end has no graph to patch, so it never rebuilds.
TEST_F(UpdateTest, AGraphThatCudaCannotPatchIsRebuiltWithTheCause) {
  const bool cuda = DaemonBackend() == "cuda";
  const Executable program = graph_.Instantiate({{"A", 1}}, StagedMode());
  const Updated updated =
      program.UpdateAndWait(Vectors(Node("a", "A += sum(A); A += max(A)") + b_ + c_), {});
  EXPECT_EQ(updated.path, cuda ? UpdatePath::kRebuilt : UpdatePath::kInPlace);
  EXPECT_THAT(updated.cause, HasSubstr(cuda ? "the number of kernels changed" : ""));
  ExpectReplay(program, 2050, 2, 2);
  EXPECT_EQ(program.Describe().instantiations, cuda ? 2 : 1);
  EXPECT_EQ(program.Describe().updates, cuda ? 0 : 1);
}

TEST_F(UpdateTest, AnotherLoopModeKeepsTheBuffers) {
  const Executable program = graph_.Instantiate({}, LoopMode::kHost);
  ExpectReplay(program, 1, 2, 2);
  const Updated updated = program.UpdateAndWait({}, LoopMode::kAuto);
  EXPECT_EQ(updated.cause, DaemonBackend() == "cuda" ? "the loop mode changed" : "");
  ExpectReplay(program, 2, 4, 4);
}

}  // namespace
}  // namespace reprise::test
