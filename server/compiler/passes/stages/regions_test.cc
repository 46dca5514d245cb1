#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Resident(std::string_view nodes) {
  return TextAfter(Pass::kRegions, nodes, {.resident = true});
}

TEST(RegionsTest, OnlyACallEndsAKernel) {
  const std::string loop = Looping(Computing("x += y"));
  EXPECT_THAT(Resident(Computing("y = 1") + loop),
              AllOf(HasSubstr("resident, keeps x, y"), Not(HasSubstr("kernel 1"))));
  EXPECT_THAT(Resident(loop + "nodes { sort { keys { buffer: 'x' } } }"), HasSubstr("kernel 1"));
}

TEST(RegionsTest, ABarrierPublishesOnlyForAnotherThreadsStore) {
  EXPECT_THAT(Resident(Computing("y = x / sum(x)")),
              AllOf(HasSubstr("\nbarrier\n"), Not(HasSubstr("publishes"))));
  EXPECT_THAT(Resident(Computing("t = 2 * x; y = t[k]")),
              HasSubstr("\nbarrier that publishes\nstage 1"));
  EXPECT_THAT(Resident(Computing("y = 2 * x")), Not(HasSubstr("barrier")));
}

}  // namespace
}  // namespace reprise::test
