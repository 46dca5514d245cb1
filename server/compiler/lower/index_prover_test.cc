#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

bool HasChecks(std::string_view statements) {
  return TextAfter(Pass::kLower, Computing(statements)).find("checked(") != std::string::npos;
}

TEST(IndexProverTest, DropsTheChecksThatRangesAndConditionsMakeNeedless) {
  for (const char* proven :
       {"y[i] = x[n - 1 - i]", "y[i] = x[i - 1] if i > 0 else 0",
        "y[i] = 0 if i == n - 1 else x[1 + i]", "y[i] = x[2 * i] if 2 * i < n else 0",
        "y[i] = sum(x[i - j] for j in range(i + 1))"})
    EXPECT_FALSE(HasChecks(proven)) << proven;
}

TEST(IndexProverTest, KeepsAllOthers) {
  for (const char* open : {"y[i] = x[n - i]", "y[i] = x[i - 2] if i > 0 else 0", "y[i] = z[i]",
                           "y[i] = x[i + 1] if i < n else 0", "y[i] = x[k[i]]", "s = x[0]",
                           "y[i] = x[i * 2**62] if i * 2**62 < n else 0"})
    EXPECT_TRUE(HasChecks(open)) << open;
}

}  // namespace
}  // namespace reprise::test
