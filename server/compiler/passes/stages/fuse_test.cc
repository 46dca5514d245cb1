#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string Fused(std::string_view statements, const Variant& variant = {}) {
  return TextAfter(Pass::kFuse, Computing(statements), variant);
}

TEST(FuseTest, OpsOverTheSameElementsShareALoopAndPassValues) {
  EXPECT_EQ(Fused("t = 2 * x; y = t + x"),
            "basic block 0:\nstage 0 in kernel 0:\nfor i0 in 0..n:\nv0 = (2.0 * x[i0])\n"
            "y[i0] = v1 = (v0 + x[i0])\nstage 1 in kernel 1:\ngoto 1\n");
  EXPECT_THAT(Fused("t = 2 * x; y = t + x", {.fuse = false}),
              HasSubstr("stage 1 in kernel 1:\nfor i0 in 0..n:\ny[i0] = v1 = (t[i0] + x[i0])"));
}

TEST(FuseTest, AnotherThreadsResultNeedsTheNextStage) {
  EXPECT_THAT(Fused("y = x / sum(x)"),
              HasSubstr("stage 1 in kernel 1:\nfinish v0\nfor i0 in 0..n:\ny[i0]"));
  EXPECT_THAT(Fused("t = 2 * x; y = t[k]"),
              HasSubstr("stage 1 in kernel 1:\nfor i0 in 0..n:\ny[i0]"));
}

TEST(FuseTest, AValueForALaterStageIsSpilled) {
  EXPECT_THAT(
      Fused("u = sum(x); t = x * u; y = t[k] * u"),
      AllOf(HasSubstr("finish v0\nspill v0\n"), HasSubstr("stage 2 in kernel 2:\nreload v0\n")));
}

TEST(FuseTest, TemporariesThatAreNeverLiveTogetherShareMemory) {
  EXPECT_THAT(Fused("t = 2 * x; u = t[k]; w = u[k]; y = w[k]"),
              HasSubstr("memory t\nmemory u\nmemory w in t\n"));
}

}  // namespace
}  // namespace reprise::test
