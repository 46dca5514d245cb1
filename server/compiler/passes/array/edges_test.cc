#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(EdgesTest, FollowReadsAndWrites) {
  const std::string text = TextAfter(Pass::kEdges, Computing("x = 1") + Computing("y = x") +
                                                       Computing("z = 2") + Computing("x = 3"));
  EXPECT_THAT(text, AllOf(HasSubstr("compute \"1\" after \"0\":"), HasSubstr("compute \"2\":"),
                          HasSubstr("compute \"3\" after \"0\", \"1\":")));
}

TEST(EdgesTest, AMatrixCountsWithItsParts) {
  EXPECT_THAT(TextAfter(Pass::kEdges, Computing("A.data = 1") + Computing("y = A.T @ x")),
              HasSubstr("compute \"1\" after \"0\":"));
}

TEST(EdgesTest, IndependentNamedNodesHaveOneOrder) {
  const std::string b = "nodes { name: 'b' compute: 'x = 1' }";
  const std::string c = "nodes { name: 'c' compute: 'y = 1' }";
  EXPECT_EQ(TextAfter(Pass::kEdges, c + b), TextAfter(Pass::kEdges, b + c));
  EXPECT_NE(TextAfter(Pass::kCheck, c + b), TextAfter(Pass::kCheck, b + c));
}

}  // namespace
}  // namespace reprise::test
