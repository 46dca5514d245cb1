// What the real NVRTC makes of the examples, as they are planned for an H100.
#include "server/backend/cuda/nvrtc.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "kernels/preludes.h"
#include "re2/re2.h"
#include "server/compiler/check/check.h"
#include "server/compiler/emit/emit.h"
#include "server/compiler/passes/pipeline.h"
#include "server/compiler/tune/choose.h"
#include "server/ops/registry.h"

namespace reprise::cuda {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr DeviceLimits kH100 = {132, 2048, 1024};

// The shapes of loops that no example has.
constexpr char kShapes[] = R"graph(
  buffers [{ name: "u" shape: ["n", "n"] }, { name: "v" shape: ["n", "n"] }, { name: "bin" shape: ["n", "n"] type: I32 },
           { name: "total" shape: "k" }]
  nodes { compute: "v = maximum(u.T @ u, 0) + u @ u.T\n"
                   "u[i, j] = v[(i + 1) % n, j] + v[(i - 1) % n, j] + v[i, (j + 1) % n] + v[i, (j - 1) % n]\n"
                   "for p in prange(n):\n  for q in range(n): total[bin[q, p]] += u[q, p]" })graph";

std::vector<std::string> ExampleNames() {
  std::vector<std::string> names = {"shapes"};
  for (const auto& entry : std::filesystem::directory_iterator("examples")) {
    if (entry.path().extension() == ".txtpb") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

// What `auto` picks for about that many elements. A matrix has five entries a row, laid out so.
std::shared_ptr<const Plan> PlanOf(const std::string& name, int64_t elements, Layout layout) {
  std::stringstream text;
  name == "shapes" ? text << kShapes : text << std::ifstream("examples/" + name + ".txtpb").rdbuf();
  v1::Graph graph;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text.str(), &graph));
  const auto general =
      std::make_shared<const Plan>(MakePlan(Settle(Check(graph, {}, *NewLibrary()).value()), {}));
  const Program& program = *general->program;
  const int64_t n = name == "heat" || name == "shapes" ? std::sqrt(elements)
                    : name == "tridiagonal"            ? 64
                                                       : elements;
  SizeSources sources;
  for (const auto& [extent, value] :
       {std::pair{"n", n}, {"d", 16}, {"k", 32}, {"systems", elements / n}, {"cells", n / 8}}) {
    const auto found = program.inputs.find(extent);
    if (found != program.inputs.end() && program.symbols[found->second].extent)
      sources.given[found->second] = value;
  }
  Variant variant;
  for (int offsets : general->program->worth_repacking) {
    if (layout != Layout::kRows) variant.layouts[offsets] = layout;
    sources.buffers[general->symbols[offsets].matrix] = {{n, n}, 5 * n};
  }
  const Sizes sizes = ResolveSizes(program, general->symbols, sources, false).value();
  return ChoosePlan(general, variant, LoopMode::kAuto, sizes, kH100).value().plan;
}

class SpillTest : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Examples, SpillTest, testing::ValuesIn(ExampleNames()),
                         [](const auto& info) { return info.param; });

TEST_P(SpillTest, NoKernelOfALoopUsesLocalMemory) {
  const Layout uneven = GetParam() == "pagerank" ? Layout::kSplitRows : Layout::kRows;
  std::set<std::string> compiled;
  for (const auto& [elements, layout] :
       {std::pair{1 << 10, Layout::kDiagonals}, {1 << 24, Layout::kDiagonals}, {1 << 24, uneven}}) {
    const auto plan = PlanOf(GetParam(), elements, layout);
    const std::string source = Emit(*plan, Target::kCuda).value().text;
    if (!compiled.insert(source).second) continue;
    const NvrtcOutput output = RunNvrtc(kCudaPrelude + source, 90, {{"--ptxas-options=-v"}});
    ASSERT_TRUE(output.compiled) << output.log;
    for (size_t stage = 0; stage < plan->stages.size(); ++stage) {
      // A graph without loops is its own work.
      const BasicBlock& basic_block = plan->basic_blocks[plan->stages[stage].basic_block];
      if (basic_block.depth == 0 && !plan->loops.empty() && GetParam() != "tridiagonal") continue;
      const std::string kernel = KernelName(plan->UnitOf(stage));
      std::string report;
      ASSERT_TRUE(RE2::PartialMatch(output.log,
                                    "Function properties for " + kernel + R"(\n\D*(.*))", &report))
          << output.log;
      EXPECT_EQ(report, "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
          << kernel << " for " << elements << " elements in layout " << static_cast<int>(layout);
    }
  }
}

constexpr char kKernel[] = R"(extern "C" __global__ void one(int* x) { *x = 1; })";

TEST(NvrtcTest, AGpuThatItDoesNotKnowGetsPtx) {
  EXPECT_THAT(RunNvrtc(kKernel, 90, {}).image, StartsWith("\177ELF"));
  EXPECT_THAT(RunNvrtc(kKernel, 990, {}).image, HasSubstr(".target sm_12"));
  EXPECT_FALSE(RunNvrtc(kKernel, 30, {}).compiled);
}

}  // namespace
}  // namespace reprise::cuda
