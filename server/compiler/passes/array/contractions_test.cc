#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::string Stored(std::string_view statements) {
  return TextAfter(Pass::kStoreOperands, Computing(statements));
}

TEST(ContractionsTest, AComputedOperandThatIsReadManyTimesIsStored) {
  EXPECT_THAT(Stored("y = A @ (x + y)"), HasSubstr("(sparse(A), materialize((x + y)))"));
  EXPECT_THAT(Stored("y = (D + D) @ (z + z)"), HasSubstr("((D + D), materialize((z + z)))"));
  EXPECT_THAT(Stored("z = (x + x) @ (D + D)"), HasSubstr("(materialize((x + x)), (D + D))"));
}

TEST(ContractionsTest, NoOtherIs) {
  for (const char* statements : {"s = dot(x + y, x - y)", "y = D @ D[0]", "y[i] = (A @ (x + i))[i]",
                                 "for p in prange(n):\n  y[p] = (A @ (x + x))[p]"})
    EXPECT_THAT(Stored(statements), Not(HasSubstr("materialize"))) << statements;
}

std::vector<std::string> Repacked(std::string_view nodes) {
  const auto program = Settle(Checked(nodes));
  std::vector<std::string> names;
  for (int offsets : program->worth_repacking) names.push_back(program->symbols[offsets].name);
  return names;
}

TEST(ContractionsTest, AMatrixIsWorthRepackingForProductsDeeperThanItsWrites) {
  EXPECT_THAT(Repacked(Computing("A.data = 1") + Looping(Computing("y = A @ x"))),
              ElementsAre("A.indptr"));
  EXPECT_THAT(Repacked(Computing("y = A @ x") + Looping(Computing("y = x @ A"))),
              ElementsAre("A.T.indptr"));
  EXPECT_THAT(Repacked(Looping("until: 'norm(A @ x) < a'")), ElementsAre("A.indptr"));
  EXPECT_THAT(Repacked(Looping(Computing("A.data = 1; y = A @ x"))), IsEmpty());
  EXPECT_THAT(Repacked(Looping(Computing("s = (A @ x)[0]"))), IsEmpty());
  EXPECT_THAT(Repacked(Looping("restart { compute: 'y = A @ x' }")), IsEmpty());
}

}  // namespace
}  // namespace reprise::test
