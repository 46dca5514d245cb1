#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kSort = "nodes { sort { keys { buffer: 'y' } } }";
const std::string kKernel = "nodes { kernel { args { write: 'y' } } }";

TEST(GroupsTest, NeighboursShareABasicBlockAndKeepTheirEdges) {
  EXPECT_THAT(TextAfter(Pass::kGuards, kSort + "nodes { sort { keys { buffer: 'x' } } }" + kSort),
              HasSubstr("basic block 0:\ncall anything \"0\"\ncall anything \"1\"\ncall anything "
                        "\"2\" after \"0\"\n"));
}

TEST(GroupsTest, OnlyWhatMayBeSkippedStaysGuarded) {
  EXPECT_THAT(TextAfter(Pass::kFuse, Computing("y = x[k]") + kSort), HasSubstr("guarded"));
  EXPECT_THAT(TextAfter(Pass::kGuards, Computing("y = x[k]") + kSort), Not(HasSubstr("guarded")));
  EXPECT_THAT(
      TextAfter(Pass::kGuards, "nodes { branch { condition: 'a > 0' then_" + kSort + " } }"),
      HasSubstr("basic block 1, guarded"));
}

TEST(GroupsTest, AnUncheckedCallNeverFollowsAFailure) {
  EXPECT_THAT(TextAfter(Pass::kGuards, Computing("y = x[k]") + kKernel),
              HasSubstr("basic block 1, guarded"));
  EXPECT_THAT(TextAfter(Pass::kGuards, Computing("y = x") + kKernel),
              AllOf(HasSubstr("basic block 0, runs on"), Not(HasSubstr("guarded"))));
}

}  // namespace
}  // namespace reprise::test
