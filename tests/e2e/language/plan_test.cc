// What is fused, and what reaches memory.

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/harness/harness.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class PlanTest : public SessionTest {
 protected:
  static nlohmann::json PlanOf(const Graph& graph, const Arguments& arguments = {}) {
    return nlohmann::json::parse(graph.Explain(arguments, StagedMode()).json);
  }

  // The plan of a loop around `nodes`.
  nlohmann::json PlanOfBody(const std::string& nodes, const Arguments& arguments = {}) const {
    return PlanOf(Load(R"(
      buffers [{ name: "x" shape: "n" }, { name: "y" shape: "n" }, { name: "V" shape: ["m", "n"] }]
      nodes { loop { max_iterations: "5" )" +
                       nodes + " } }"),
                  arguments);
  }

  int Kernels(const std::string& nodes) const { return PlanOfBody(nodes)["loops"][0]["kernels"]; }

  std::vector<std::string> InMemory(const std::string& statements) const {
    return PlanOfBody("nodes { compute: '" + statements + "' }")["temporaries_in_memory"];
  }
};

TEST_F(PlanTest, TheBodyOfCgIsThreeKernels) {
  const int64_t compilations = SharedDaemon().Status().compilations;
  const Graph cg = LoadExample("cg.txtpb");
  const nlohmann::json plan = PlanOf(cg);
  EXPECT_EQ(plan["loops"][0]["name"], "solve");
  EXPECT_EQ(plan["loops"][0]["kernels"], 3);
  EXPECT_THAT(plan["temporaries_in_memory"].get<std::vector<std::string>>(),
              UnorderedElementsAre("p", "q", "r"));
  EXPECT_THAT(cg.Explain().text, HasSubstr("3 kernels and"));
  EXPECT_EQ(SharedDaemon().Status().compilations, compilations);
}

TEST_F(PlanTest, ATemporaryReachesMemoryOnlyIfAnotherThreadOrKernelReadsIt) {
  EXPECT_THAT(InMemory("unused = 2 * x; y += 1"), IsEmpty());
  EXPECT_THAT(InMemory("t = 2 * x; u = t + y; y = u * t; s = sum(u)"), IsEmpty());
  EXPECT_THAT(InMemory("t = 2 * x; y[i] = t[n - 1 - i]"), ElementsAre("t"));
}

TEST_F(PlanTest, NodesAreFusedUnlessTheScheduleForbidsIt) {
  const std::string first = "nodes { name: 'first' compute: 'x += 1' }";
  const std::string second = "nodes { compute: 'y += 1' }";
  const int fused = Kernels(first);
  EXPECT_EQ(Kernels(first + second), fused);
  EXPECT_EQ(Kernels(first + "nodes { compute: 'y += x' }"), fused);
  const std::string third = "nodes { barrier {} } nodes { compute: 'V += 1' }";
  const int apart = Kernels(first + second + third);
  EXPECT_GT(Kernels(first + "nodes { barrier {} }" + second + third), apart);
  EXPECT_GT(Kernels(first + "nodes { after: 'first' compute: 'y += 1' }" + third), apart);
}

TEST_F(PlanTest, WritingOneRowCostsOneRow) {
  const nlohmann::json plan =
      PlanOfBody("nodes { compute: 'V[iteration, i] = x[i]' }", {{"m", 1000}, {"n", 100}});
  EXPECT_EQ(plan["loops"][0]["bytes"], sizeof(double) * 2 * 100);
}

TEST_F(PlanTest, WithoutRepackingDeviceMemoryIsTheDataAndTheNamedTemporariesAndLittleElse) {
  const Daemon daemon({"--repack=false"});
  session_ = daemon.Open();
  const Matrix a = Poisson2d(150);
  const Executable cg = Instantiate(LoadExample("cg.txtpb"),
                                    {{"A", session_.Upload(a)}, {"b", 1}, {"max_iterations", 2}});
  EXPECT_EQ(cg.Replay().iterations, 2);
  const int64_t vector = 8 * a.rows;
  const int64_t data = 12 * std::ssize(a.values) + 4 * (a.rows + 1) + 2 * vector;
  EXPECT_GE(daemon.Status().device_bytes, data);
  EXPECT_LE(daemon.Status().device_bytes, data + data / 4 + 3 * vector);
}

}  // namespace
}  // namespace reprise::test
