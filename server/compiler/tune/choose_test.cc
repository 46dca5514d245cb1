// The plans that a large GPU gets, counted in barriers and bytes. They need no device.
#include "server/compiler/tune/choose.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <string>

#include "server/compiler/emit/emit.h"
#include "server/compiler/ir/plan/stage_access.h"
#include "server/compiler/passes/pipeline.h"
#include "server/compiler/passes/stages/barriers.h"
#include "server/compiler/testing/compile.h"
#include "server/compiler/tune/cost.h"
#include "server/compiler/tune/traffic.h"

namespace reprise {
namespace {

constexpr DeviceLimits kH100 = {132, 2048, 1024};

std::string Example(const std::string& name) {
  std::stringstream text;
  text << std::ifstream("examples/" + name + ".txtpb").rdbuf();
  return text.str();
}

std::shared_ptr<const Plan> GeneralPlan(const std::string& description) {
  return std::make_shared<const Plan>(MakePlan(Settle(test::CheckedWhole(description)), {}));
}

// The last loop of the plan that `auto` picks.
struct LastLoop {
  LastLoop(const std::string& description, int64_t n, int64_t row_length = 5,
           Layout layout = Layout::kDiagonals, const DeviceLimits& limits = kH100) {
    const auto general = GeneralPlan(description);
    SizeSources sources = {
        .given = {{general->program->inputs.at("n"), n}}, .defaults = {}, .buffers = {}};
    Variant variant;
    for (int offsets : general->program->worth_repacking) {
      variant.layouts[offsets] = layout;
      sources.buffers[general->symbols[offsets].matrix] = {{n, n}, row_length * n};
    }
    const Sizes sizes = ResolveSizes(*general->program, general->symbols, sources, false).value();
    const Choice choice = ChoosePlan(general, variant, LoopMode::kAuto, sizes, limits).value();
    const Plan& plan = *choice.plan;
    const PlannedLoop& loop = plan.loops.back();
    const int first = plan.basic_blocks[loop.first].first_stage;
    const int last = plan.basic_blocks[loop.last].last_stage;
    mode = choice.ModeOf(loop);
    barriers = loop.resident ? CountBarriers(plan, first, last) : last - first + 1;
    for (int stage = first; stage <= last; ++stage) fences += plan.stages[stage].publishes;
    bytes = CountTraffic(plan, first, last, sizes).formula;
    if (loop.resident)
      blocks = PlanRegionLaunch(plan, plan.units[plan.UnitOf(first)], sizes, limits).blocks;
    pack =
        plan.stages[last - 1].fused_loops.empty() ? 1 : plan.stages[last - 1].fused_loops[0].pack;
  }

  LoopMode mode;
  int barriers;  // or kernels
  int fences = 0;
  std::string bytes;
  int blocks = 0;
  int pack;  // of the last stage but one
};

TEST(ChooseTest, CgGoesFromOneBlockThroughAGridToAWhileNode) {
  const std::string cg = Example("cg");
  EXPECT_EQ(LastLoop(cg, 1024).blocks, 1);
  EXPECT_EQ(LastLoop(cg, 1024).barriers, 3);
  EXPECT_EQ(LastLoop(cg, 1024).fences, 1);
  for (int64_t n : {16384, 65536, 262144}) {
    const LastLoop pass(cg, n);
    EXPECT_THAT(pass.blocks, testing::AllOf(testing::Gt(1), testing::Le(kH100.processors))) << n;
    EXPECT_EQ(pass.barriers, 2) << n;
    EXPECT_EQ(pass.fences, 1) << n;
  }
  for (int64_t n : {1 << 20, 1 << 24}) {
    const LastLoop pass(cg, n);
    EXPECT_EQ(pass.mode, LoopMode::kWhile) << n;
    EXPECT_EQ(pass.barriers, 3) << n;
    EXPECT_EQ(pass.pack, 2) << n;
  }
}

TEST(ChooseTest, CgMovesFewerBytesInEachLayout) {
  const auto bytes = [](Layout layout) {
    return LastLoop(Example("cg"), 1 << 24, 5, layout).bytes;
  };
  EXPECT_EQ(bytes(Layout::kRows), "80 n + 12 A.nnz + 4 (n + 1)");
  EXPECT_EQ(bytes(Layout::kEll), "80 n + 12 A.nnz");
  EXPECT_EQ(bytes(Layout::kShortEll), "80 n + 10 A.nnz");
  EXPECT_EQ(bytes(Layout::kDiagonals), "80 n + 8 A.nnz");
}

TEST(ChooseTest, LongRowsAreNotWorthGatheringTwice) {
  const LastLoop pass(Example("cg"), 1 << 18, 80, Layout::kShortEll);
  EXPECT_EQ(pass.barriers, 3);
}

TEST(ChooseTest, HeatMovesSixteenBytesACell) {
  const LastLoop pass(Example("heat"), 8192);
  EXPECT_EQ(pass.mode, LoopMode::kWhile);
  EXPECT_EQ(pass.barriers, 2);
  EXPECT_EQ(pass.bytes, "16 n * n");
  EXPECT_EQ(LastLoop(Example("heat"), 64).barriers, 1);
}

TEST(ChooseTest, BratuIsOneBlock) { EXPECT_EQ(LastLoop(Example("bratu"), 199).blocks, 1); }

std::string LoopOf(const std::string& nodes) {
  return R"(params { name: "m" i64: 3 }
            buffers [{ name: "x" shape: "n" }, { name: "y" shape: "n" }, { name: "L" shape: ["n", "n"] }]
            nodes { loop { max_iterations: "9" )" +
         nodes + " } }";
}

TEST(ChooseTest, SumsThatMayBeLongGetMoreThanOneBlock) {
  for (const std::string sum :
       {"sin(k + x[i]) for k in range(m)", "L[i, k] * x[k] for k in range(i)"})
    EXPECT_NE(LastLoop(LoopOf("nodes { compute: 'y[i] += sum(" + sum + ")' }"), 500).blocks, 1)
        << sum;
}

TEST(ChooseTest, ABarrierIsForAReductionOrAnotherThreadsDataAndFencesOnlyForAStore) {
  const auto expect = [](const std::string& statements, int barriers, int fences) {
    const LastLoop pass(LoopOf("nodes { compute: '" + statements + "' }"), 100);
    EXPECT_EQ(pass.mode, LoopMode::kResident);
    EXPECT_EQ(pass.barriers, barriers) << statements;
    EXPECT_EQ(pass.fences, fences) << statements;
  };
  expect("x += 1", 1, 0);
  expect("h = dot(L[iteration], x); x -= h * L[iteration]", 1, 0);
  expect("L[iteration] = x; x /= dot(L[m], x)", 1, 0);
  expect("y[i] = x[n - 1 - i]; x = y / sum(y)", 2, 1);
  expect("y[i] = x[n - 1 - i]; x[i] += y[n - 1 - i]", 2, 2);
  expect("x += x[0]", 1, 1);
  expect("L[m] = x; x[i] = L[i, m] / sum(x)", 2, 1);
}

TEST(ChooseTest, UnderMpsAWhileNodeHoldsNoGrid) {
  const std::string nested = LoopOf(R"graph(
    nodes { sort { keys { buffer: "y" } } }
    nodes { loop { max_iterations: "9" nodes { compute: "x /= norm(x); x -= max(x)" } } })graph");
  EXPECT_GT(LastLoop(nested, 1 << 16).blocks, 1);
  EXPECT_LE(LastLoop(nested, 1 << 16, 0, Layout::kRows, {132, 2048, 1024, /*mps=*/true}).blocks, 1);
}

TEST(ChooseTest, AStoreThatIsOverwrittenOrNeverLoadedIsDropped) {
  const auto bytes = [](const std::string& statements) {
    return LastLoop(R"(buffers [{ name: "x" shape: "n" }, { name: "y" shape: "n" }]
                   nodes { loop { max_iterations: "9" nodes { compute: ")" +
                        statements + R"(" } } })",
                    1 << 24)
        .bytes;
  };
  // The first y is used in its own stage, and the first t only there.
  EXPECT_EQ(bytes("y = 2 * x; s = sum(y); y = x / s"), "24 n");
  EXPECT_EQ(bytes("t = 2 * x; s = sum(t); t = x / s; y[i] = t[n - 1 - i]"), "40 n");
}

TEST(ChooseTest, ManyLoopsOverManyArraysFitOneKernelsArguments) {
  std::string description;
  std::string sum = "0";
  for (int k = 0; k < 45; ++k) {
    absl::StrAppend(&description, "buffers { name: 'a", k, "' shape: 'n' }");
    absl::StrAppend(&sum, " + a", k);
  }
  for (int k = 0; k < 12; ++k)
    absl::StrAppend(&description, "nodes { loop { max_iterations: '2' nodes { compute: 'a0 = ", sum,
                    "' } } }");
  EXPECT_EQ(
      Emit(MakePlan(GeneralPlan(description)->program, {.resident = true}), Target::kCuda).status(),
      absl::OkStatus());
}

int Checks(const std::string& statement) {
  const auto plan = GeneralPlan(R"(
    params { name: "p" i64: 0 }
    buffers [{ name: "x" shape: "n" }, { name: "y" shape: "n" }, { name: "padded" shape: "n + 2" },
             { name: "twice" shape: "2 * n" }, { name: "four" shape: "4" }]
    nodes { compute: ")" + statement +
                                "\" }");
  int checks = 0;
  for (size_t stage = 0; stage < plan->stages.size(); ++stage) {
    VisitAccesses(*plan, stage, [&](const Expr& access, const Op*, bool) {
      checks += access.args[0]->kind == Expr::kIndex;
    });
  }
  return checks;
}

TEST(IndexProverTest, DropsTheChecksThatCannotFail) {
  for (const char* safe : {"x[n - 1 - i]", "padded[i] + padded[i + 2]", "twice[2 * i + 1]",
                           "four[3]", "x[i - 1] + x[i + 1] if 0 < i < n - 1 else 0",
                           "0 if i == 0 or i == n - 1 else x[i - 1] + x[i + 1]",
                           "x[i + 2] if i + 2 < n else 0", "x[i - 3] if not i < 3 else 0",
                           "sum(x[k] for k in range(i + 1))", "sum(x[i - k] for k in range(i))"})
    EXPECT_EQ(Checks(std::string("y[i] = ") + safe), 0) << safe;
}

TEST(IndexProverTest, KeepsTheOthers) {
  for (const char* unsafe :
       {"x[0]", "x[n - i]", "padded[i + 3]", "twice[2 * i + 2]", "four[4]", "four[i]",
        "x[i + 1] if i < n else 0", "x[i - 1] if i > 0 or p > 0 else 0",
        "0 if i == 0 and p == 0 else x[i - 1]", "x[i - 1] if i != 1 else 0",
        "x[i + p] if 0 <= i + p else 0",
        "x[i - 1] if i + 9223372036854775807 > 9223372036854775807 - 1 else 0",
        "x[i * 4611686018427387904]", "sum(x[k] for k in range(i + 2))",
        // The sum is computed once, outside the condition.
        "sum(x[k] for k in range(2)) if i > 2 else 0"})
    EXPECT_EQ(Checks(std::string("y[i] = ") + unsafe), 1) << unsafe;
}

}  // namespace
}  // namespace reprise
