#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(SwapTest, ACopyInALoopBecomesASwap) {
  const std::string text = TextAfter(Pass::kSwap, Looping(Computing("old = x; x = old[k]")));
  EXPECT_THAT(text, AllOf(HasSubstr("swap x, old\n"), HasSubstr("old[i0] = x[checked(k[i0])]"),
                          HasSubstr("commit parity = not("), Not(HasSubstr("= x[i0]"))));
  EXPECT_THAT(TextAfter(Pass::kSwap, Looping(Computing("x = x[k]"))), HasSubstr("swap x, new_x\n"));
}

TEST(SwapTest, NotOutsideLoopsNorOfTwoBuffersNorOfWhatACallUses) {
  for (const std::string& nodes :
       {Computing("old = x; x = old[k]"), Looping(Computing("y = x; x = y[k]")),
        Looping(Computing("old = x; x = old[k]") + "nodes { sort { keys { buffer: 'x' } } }")})
    EXPECT_THAT(TextAfter(Pass::kSwap, nodes), Not(HasSubstr("swap"))) << nodes;
}

}  // namespace
}  // namespace reprise::test
