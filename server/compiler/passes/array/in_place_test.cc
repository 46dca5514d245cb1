#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string Settled(std::string_view statements) {
  return TextAfter(Pass::kInPlace, Computing(statements));
}

TEST(InPlaceTest, AStatementThatReadsOnlyItsOwnElementsStays) {
  for (const char* statements :
       {"x += y", "x[i] = x[i] * i", "x /= norm(x)", "x = A @ (2 * x)", "x[0] = x[1]",
        "D[0, j] = D[1, j]", "D[i, i] += 1", "x += (A @ x)[0]", "A.data *= x[A.indices]"})
    EXPECT_THAT(Settled(statements), Not(HasSubstr("new_"))) << statements;
}

TEST(InPlaceTest, AnyOtherGoesThroughAHiddenArray) {
  EXPECT_THAT(Settled("x = x[k]"),
              HasSubstr("new_x: f64[n] = gather(x, checked(k))\nx: f64[n] = new_x\n"));
  for (const char* statements :
       {"x[i] = x[n - 1 - i]", "x /= x[0]", "x = A @ x", "D[i, j] = D[j, i]", "D[i] = D[0]",
        "x[i] = sum(x[j] for j in range(i))", "x[i] = sum(x * i)", "A.data = (A @ x)[A.indices]"})
    EXPECT_THAT(Settled(statements), HasSubstr("new_")) << statements;
  EXPECT_THAT(TextAfter(Pass::kInPlace,
                        "buffers { name: 'o' shape: 'n + 1' type: I64 }"
                        "nodes { segmented_reduce { input: 'x' offsets: 'o' output: 'x' } }"),
              HasSubstr("new_x: f64[n] = segments<sum>(x, o)\nx: f64[n] = new_x\n"));
}

TEST(InPlaceTest, AFreshCopyIsReadInstead) {
  EXPECT_THAT(Settled("y = x; x = x[k]"), HasSubstr("\nx: f64[n] = gather(y, checked(k))"));
  EXPECT_THAT(Settled("y[i] = x[i]; x = x[k]"), HasSubstr("\nx: f64[n] = gather(y, checked(k))"));
}

TEST(InPlaceTest, AStaleOrPartialCopyIsNot) {
  for (const char* statements :
       {"y = x; y[0] = 1; x = x[k]", "y = x; x[0] = 1; x = x[k]", "f = x; x = x[k]",
        "y[i] = x[0]; x = x[k]", "t = A.data; A.data = (A @ x)[A.indices]"})
    EXPECT_THAT(Settled(statements), HasSubstr("new_")) << statements;
  EXPECT_THAT(TextAfter(Pass::kInPlace, Computing("y = x") + Looping(Computing("x = x[k]"))),
              HasSubstr("new_x"));
  EXPECT_THAT(
      TextAfter(Pass::kInPlace, Computing("y = x") + "nodes { sort { keys { buffer: 'y' } } }" +
                                    Computing("x = x[k]")),
      HasSubstr("new_x"));
}

}  // namespace
}  // namespace reprise::test
