#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

std::string Recomputed(std::string_view nodes) {
  return TextAfter(Pass::kRecompute, nodes, {.resident = true, .recompute = true});
}

TEST(RecomputeTest, AReaderComputesACheapMapItself) {
  EXPECT_THAT(Recomputed(Looping(Computing("t = x + a * x; y = A @ t"))),
              HasSubstr("(A.data[k0] * fma(a, x[A.indices[k0]], x[A.indices[k0]]))"));
}

TEST(RecomputeTest, NotACostlyOneAndNotOutsideLoops) {
  for (const std::string& nodes :
       {Looping(Computing("t = sqrt(x); y = A @ t")), Computing("t = x + a * x; y = A @ t")})
    EXPECT_THAT(Recomputed(nodes), HasSubstr("(A.data[k0] * t[A.indices[k0]])")) << nodes;
}

}  // namespace
}  // namespace reprise::test
