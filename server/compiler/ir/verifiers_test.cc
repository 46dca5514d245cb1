#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>

#include "server/compiler/ir/array/verify.h"
#include "server/compiler/ir/element/verify.h"
#include "server/compiler/ir/plan/verify.h"
#include "server/compiler/lower/lower.h"
#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

std::string FaultOf(const auto& ir) { return std::string(Verify(ir).message()); }

TEST(VerifiersTest, TheArrayIrHasTypesShapesAndScopes) {
  const Program program = Checked("");
  const auto input = [&](std::string_view name) { return Input(program, name); };
  const auto fault = [&](const ArrayPtr& value) {
    return FaultOf(With(program, {Update{input("y"), value}, "by hand"}));
  };
  const auto sum = [&](std::string_view a, std::string_view b) {
    return arrays::Apply(Function::kAdd, Type::kF64, {input(a), input(b)});
  };
  EXPECT_EQ(fault(sum("x", "s")), "");
  EXPECT_THAT(fault(sum("x", "z")), HasSubstr("f64[n] of (x, z) breaks the rule"));
  EXPECT_THAT(fault(sum("x", "f")), HasSubstr("f64[n] of (x, f) breaks the rule"));
  EXPECT_THAT(fault(sum("A", "s")), HasSubstr("breaks the rule"));
  EXPECT_THAT(fault(input("z")), HasSubstr("not the target's shape"));
  EXPECT_THAT(fault(input("f")), HasSubstr("not the target's type"));
  EXPECT_THAT(fault(arrays::Local(20, Type::kF64)), HasSubstr("outside its scope"));
  const auto product = [&](std::string_view vector) {
    return arrays::Make(
        {op::Contract{{0, 1}, {1}}, Type::kF64, input("y")->shape, {input("D"), input(vector)}});
  };
  EXPECT_EQ(fault(product("z")), "");
  EXPECT_THAT(fault(product("x")), HasSubstr("breaks the rule"));
  EXPECT_THAT(FaultOf(With(program, {Update{sum("x", "y"), input("x")}, ""})),
              HasSubstr("not stored"));
}

TEST(VerifiersTest, TheElementIrDefinesValuesBeforeTheirUse) {
  Lowered lowered = Lower(Settle(Checked(Computing("y = x / sum(x)"))), {});
  EXPECT_EQ(FaultOf(lowered), "");
  std::ranges::reverse(lowered.basic_blocks[0].ops);
  EXPECT_THAT(FaultOf(lowered), HasSubstr("v0 is used where it is not known"));
}

TEST(VerifiersTest, TheElementIrNeedsOverlapsSeparated) {
  const auto unsettled =
      std::make_shared<const SettledProgram>(SettledProgram{Checked(Computing("x = x[k]")), {}});
  EXPECT_THAT(FaultOf(Lower(unsettled, {})), HasSubstr("loads what its other elements store"));
}

TEST(VerifiersTest, APlanHasItsValuesAndMemoryAndNoRace) {
  const Plan plan = MakePlan(Settle(Checked(Computing("t = x / sum(x); y = t[k]"))), {});
  EXPECT_EQ(FaultOf(plan), "");
  Plan unfinished = plan;
  unfinished.stages[1].scalars.finishes.clear();
  EXPECT_THAT(FaultOf(unfinished), HasSubstr("v0 is used where it is not known"));
  Plan homeless = plan;
  homeless.storage.clear();
  EXPECT_THAT(FaultOf(homeless), HasSubstr("t has no memory"));
  Plan racing = plan;
  racing.stages[1].fused_loops.push_back(plan.stages[2].fused_loops[0]);
  EXPECT_THAT(FaultOf(racing), HasSubstr("its ops race on t"));
}

}  // namespace
}  // namespace reprise::test
