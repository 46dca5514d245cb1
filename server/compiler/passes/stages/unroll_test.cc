#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(UnrollTest, RepeatsOnlyInnermostBodiesWithoutCalls) {
  EXPECT_THAT(TextAfter(Pass::kUnroll, Looping(Computing("x += 1"))),
              HasSubstr("1 to 1, unroll 8\n"));
  EXPECT_THAT(TextAfter(Pass::kUnroll, Looping("nodes { loop { max_iterations: '2' " +
                                               Computing("x += 1") + " } }")),
              AllOf(HasSubstr("1 to 3, unroll 1\n"), HasSubstr("2 to 2, unroll 4\n")));
  EXPECT_THAT(TextAfter(Pass::kUnroll, Looping("nodes { sort { keys { buffer: 'x' } } }")),
              HasSubstr(", unroll 1\n"));
}

}  // namespace
}  // namespace reprise::test
