#include "server/compiler/ir/linear.h"

#include <gtest/gtest.h>

#include <optional>
#include <utility>
#include <vector>

namespace reprise::test {
namespace {

std::optional<Linear> FormOf(const ExprPtr& expr) {
  return LinearOf(expr, [](const ExprPtr& atom) {
    return atom->kind == Expr::kVariable ? std::optional(Linear::Term(atom->id)) : std::nullopt;
  });
}

ExprPtr Of(Function function, std::vector<ExprPtr> args) {
  return Call(function, Type::kI64, std::move(args));
}

TEST(LinearTest, SumsAndMultiplesAreWorkedOut) {
  const ExprPtr sum = Of(Function::kAdd, {Variable(0), Of(Function::kNegate, {Variable(1)})});
  const ExprPtr times =
      Of(Function::kMultiply, {Integer(3), Of(Function::kAdd, {sum, Integer(2)})});
  EXPECT_EQ(FormOf(times), (Linear{{{0, 3}, {1, -3}}, 6}));
  EXPECT_EQ(FormOf(Of(Function::kSubtract, {sum, sum})), Linear());
}

TEST(LinearTest, WhatIsNotLinearOrOverflowsIsLeftToTheCaller) {
  EXPECT_EQ(FormOf(Of(Function::kMultiply, {Variable(0), Variable(1)})), std::nullopt);
  EXPECT_EQ(FormOf(Of(Function::kMultiply, {Integer(int64_t{1} << 62), Integer(2)})), std::nullopt);
  // A narrower type wraps sooner.
  const ExprPtr narrow = Constant(int64_t{1}, Type::kI32);
  EXPECT_EQ(FormOf(Call(Function::kAdd, Type::kI32, {narrow, narrow})), std::nullopt);
}

}  // namespace
}  // namespace reprise::test
