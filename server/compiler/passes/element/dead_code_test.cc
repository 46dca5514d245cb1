#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

TEST(DeadCodeTest, DropsWhatNothingReads) {
  EXPECT_EQ(TextAfter(Pass::kDeadCode, Computing("t = 2 * x; u = sum(t); y = 1; y = 2")),
            "basic block 0:\nfor i0 in 0..n:\ny[i0] = 2.0\ngoto 1\n");
}

TEST(DeadCodeTest, KeepsWhatCanFailOrIsReadInTheNextPass) {
  EXPECT_THAT(TextAfter(Pass::kDeadCode, Computing("t = x[k]")), HasSubstr("t[i0] = x[checked("));
  EXPECT_THAT(
      TextAfter(Pass::kDeadCode, Computing("t = x") + Looping(Computing("y += t; t = 2 * y"))),
      HasSubstr("t[i0] = (2.0 * y[i0])"));
}

}  // namespace
}  // namespace reprise::test
