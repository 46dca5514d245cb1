// How a large GPU goes through the loops that are shaped for their sizes. They need no device.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "server/compiler/ir/plan/text.h"
#include "server/compiler/passes/pipeline.h"
#include "server/compiler/testing/compile.h"
#include "server/compiler/tune/choose.h"
#include "server/compiler/tune/traffic.h"

namespace reprise {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The plan for a statement on the arrays of test::Checked, with a kernel for each stage.
struct Shaped {
  Shaped(const std::string& statements, int64_t n, int64_t m, bool blas = false) {
    const DeviceLimits limits = {
        .processors = 132, .threads_per_processor = 2048, .threads_per_block = 1024, .blas = blas};
    const auto general = std::make_shared<const Plan>(
        MakePlan(Settle(test::Checked(test::Computing(statements))), {}));
    const auto& inputs = general->program->inputs;
    const SizeSources sources = {.given = {{inputs.at("m"), m}},
                                 .defaults = {},
                                 .buffers = {{inputs.at("A"), {{n, n}, 20 * n}}}};
    const Sizes sizes = ResolveSizes(*general->program, general->symbols, sources, false).value();
    const auto plan = ChoosePlan(general, {}, LoopMode::kWhile, sizes, limits).value().plan;
    text = TextOf(*plan);
    bytes = CountTraffic(*plan, 0, plan->stages.size() - 1, sizes).bytes.value_or(0);
    for (const Stage& stage : plan->stages) {
      const Launch launch = PlanLaunch(*plan, stage, sizes, limits, [](int) { return 2; });
      if (launch.blocks > widest.blocks) widest = launch;
    }
  }

  std::string text;
  int64_t bytes = 0;
  Launch widest;
};

TEST(ShapesTest, AFewLongFoldsFillTheDeviceWithNeighboursOnNeighbouringElements) {
  for (const char* statement : {"z = D.T @ x", "z[j] = max(D[i, j] for i in range(n))"}) {
    const Shaped shaped(statement, 1 << 22, 16);
    EXPECT_GE(shaped.widest.blocks, 2 * 132) << statement;
    EXPECT_EQ(shaped.widest.lanes[0], 1) << statement;
    EXPECT_LT(shaped.bytes, 1.02 * 8 * 17 * (1 << 22)) << statement;
  }
  EXPECT_GE(Shaped("x = D @ z", 8, 1 << 22).widest.blocks, 2 * 132);
}

TEST(ShapesTest, OnlyAFoldThatGoesThroughMemoryInOrderIsShared) {
  EXPECT_EQ(Shaped("x = D @ z", 1 << 18, 1024).widest.lanes[0], kWarp);
  EXPECT_EQ(Shaped("D = A @ D", 1 << 20, 16).widest.lanes[0], 1);
}

TEST(ShapesTest, ALargeProductIsALibraryCallOrHasTiles) {
  const std::string gram = "t = D.T @ D; s = norm(t)";
  EXPECT_THAT(Shaped(gram, 4096, 1024, /*blas=*/true).text, HasSubstr("product"));
  EXPECT_THAT(Shaped(gram, 4096, 1024, /*blas=*/true).text, Not(HasSubstr("sum((")));
  for (const int64_t m : {16, 1024}) {
    const Shaped own(gram, 1 << 20, m);
    EXPECT_THAT(own.text, HasSubstr("products in tiles"));
    EXPECT_GE(own.widest.blocks, 132) << m;
  }
}

TEST(ShapesTest, WorkThatFewElementsNeedIsNotDoneForAll) {
  const std::string product = "sum(D[k, i] * D[k, j] for k in range(n))";
  const std::string start = "t = D.T @ D; t[i, j] = ";
  EXPECT_THAT(Shaped(start + product + " if i == j else 0; s = norm(t)", 64, 4096).text,
              Not(HasSubstr("tiles")));
  EXPECT_THAT(Shaped("z = D.T @ x if a > 0 else z", 1 << 22, 16).text,
              HasSubstr("select((a > 0.0), n, 0)"));
}

TEST(ShapesTest, AThreadWalksDownAStencilWithoutDividingOrChecking) {
  const std::string text =
      Shaped("D[i, j] = D[(i + 1) % n, j] - D[i, (j - 1) % m]", 4096, 4096).text;
  ASSERT_THAT(text, HasSubstr("edges apart, 4 rows to a thread"));
  const size_t inside = text.find("inside");
  EXPECT_THAT(text.substr(inside), HasSubstr("(D[(i0 + 1), i1] - D[i0, (i1 - 1)])"));
}

TEST(ShapesTest, AllPairsMoveOnlyTheirPoints) {
  const Shaped pairs(
      "t = 1 / (1 + D * 0); t[i, j] = 1 / (1 + (x[i] - z[j]) ** 2); y = t @ z; s = sum(t)", 1 << 14,
      1 << 14);
  EXPECT_LT(pairs.bytes, 100 << 14);
}

}  // namespace
}  // namespace reprise
