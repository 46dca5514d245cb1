#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

std::string ElementIr(std::string_view statements, const Variant& variant = {}) {
  return TextAfter(Pass::kLower, Computing(statements), variant);
}

TEST(LowerTest, AReductionThatAllElementsShareComesFirst) {
  EXPECT_EQ(ElementIr("y = x / sum(x)"),
            "basic block 0:\nfor i0 in 0..n:\nv0 = sum of x[i0]\n"
            "for i0 in 0..n:\ny[i0] = (x[i0] / v0)\ngoto 1\n");
}

TEST(LowerTest, OneThatCanFailRunsOnlyIfItIsReached) {
  EXPECT_THAT(ElementIr("s = sum(x[k]) if a > 0 else 0"),
              HasSubstr("v0 = (a > 0.0)\nfor i0 in 0..n if v0:\nv1 = sum of x[checked(k[i0])]\n"));
}

TEST(LowerTest, ASparseProductReadsItsLayout) {
  EXPECT_THAT(ElementIr("y = A @ x"),
              HasSubstr("y[i0] = row_sum((A.data[k0] * x[A.indices[k0]]) for k0 in "
                        "A.indptr[i0]..A.indptr[(i0 + 1)])"));
  const Program program = Checked("");
  const int rows = RowsOf(program.symbols[program.inputs.at("A")], false).offsets;
  EXPECT_THAT(ElementIr("y = A @ x", {.layouts = {{rows, Layout::kEll}}}),
              AllOf(HasSubstr("sliced_A.data[i0] = row groups of A.data[i0]"),
                    HasSubstr("row_sum<sliced_A.data>((sliced_A.data[k0] * ")));
  EXPECT_THAT(ElementIr("y = A @ x", {.layouts = {{rows, Layout::kSplitRows}}}),
              AllOf(HasSubstr("= sums by pieces of (A.data[i0] * x[A.indices[i0]])"),
                    HasSubstr("row_sum<pieces_of_A>(")));
  const Variant split = {.layouts = {{rows, Layout::kSplitRows}}};
  EXPECT_THAT(ElementIr("y = x; x = A @ x", split), HasSubstr("pieces of (A.data[i0] * x["));
  EXPECT_THAT(ElementIr("y = x; x[0] = 1; x = A @ y", split),
              HasSubstr("pieces of (A.data[i0] * y["));
}

TEST(LowerTest, ATransposeIsRefreshedAfterEachWrite) {
  const std::string refresh = "for i0 in 0..A.nnz:\nA.T.data[i0] = A.data[A.T.order[i0]]\n";
  EXPECT_THAT(ElementIr("A.data = 1; y = A.T @ x"),
              HasSubstr(refresh + "for i0 in 0..A.nnz:\nA.data[i0] = 1.0\n" + refresh));
}

TEST(LowerTest, ControlFlowCutsBasicBlocks) {
  const std::string text =
      TextAfter(Pass::kLower,
                Looping("nodes { branch { condition: 'a > 0' then_nodes { compute: 's = 1' } } }"));
  EXPECT_THAT(text,
              HasSubstr("if (a > 0.0) goto 2 else 3\nbasic block 2:\ncommit s = 1.0\ngoto 3\n"));
  EXPECT_THAT(text, ContainsRegex("basic block 3:.*check \"main\" .* goto 1 else 4\n$"));
}

}  // namespace
}  // namespace reprise::test
