// The oracle is checked against values worked out from docs/language.md.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "tests/oracle/block_runner.h"
#include "tests/oracle/build.h"
#include "tests/oracle/evaluator.h"
#include "tests/oracle/node_runner.h"
#include "tests/oracle/printer.h"
#include "tests/oracle/reducer.h"
#include "tests/oracle/seeds.h"
#include "tests/oracle/statement_maker.h"

namespace reprise::oracle {
namespace {

using ::testing::ElementsAre;

Expr ArrayOf(Type type) { return Read({.name = "x", .type = type, .shape = {Axis::kN}}); }

TEST(OracleTest, PromotesByStrengthThenByWidth) {
  EXPECT_EQ((Real(0.5) * ArrayOf(Type::kF32))->type, Type::kF32);
  EXPECT_EQ((Real(0.5) * ArrayOf(Type::kU8))->type, Type::kF64);
  EXPECT_EQ((Cast(Type::kI64, Integer(1)) + ArrayOf(Type::kU8))->type, Type::kU8);
  EXPECT_EQ((ArrayOf(Type::kF32) + ArrayOf(Type::kU8))->type, Type::kF64);
  EXPECT_EQ((ArrayOf(Type::kI32) + ArrayOf(Type::kU8))->type, Type::kI32);
  EXPECT_EQ((ArrayOf(Type::kI32) + ArrayOf(Type::kU32))->type, Type::kI64);
  EXPECT_EQ((ArrayOf(Type::kI32) + ArrayOf(Type::kU64))->type, Type::kF64);
  EXPECT_EQ((Truth(true) + Truth(true))->type, Type::kI64);
}

TEST(OracleTest, IntegersWrapFloorAndFail) {
  EXPECT_EQ(Apply(Op::kAdd, Type::kU8, 200, 100), 44);
  EXPECT_EQ(Apply(Op::kMultiply, Type::kI32, 65536, 32768), -2147483648.0);
  EXPECT_EQ(Apply(Op::kFloorDivide, Type::kI64, -7, 2), -4);
  EXPECT_EQ(Apply(Op::kModulo, Type::kI64, 7, -3), -2);
  EXPECT_EQ(Apply(Op::kShiftLeft, Type::kI32, 1, 32), 0);
  EXPECT_EQ(Apply(Op::kShiftRight, Type::kI32, -5, -1), -1);
  EXPECT_EQ(Convert(-2.5, Type::kI32), -2);
  EXPECT_THROW(Apply(Op::kModulo, Type::kI64, 1, 0), Fault);
  EXPECT_THROW(Apply(Op::kMinimum, Type::kU8, 1, 300), Fault);
  EXPECT_THROW(Convert(256, Type::kU8), Fault);
}

TEST(OracleTest, RefusesWhatDependsOnRounding) {
  EXPECT_THROW(Apply(Op::kMultiply, Type::kF32, 4097, 4097), Unsuitable);
  EXPECT_EQ(Apply(Op::kMultiply, Type::kF64, 4097, 4097), 16785409);
  Reducer sum(Op::kSum, Type::kF64);
  sum.Add(0x1p40);
  sum.Add(-0x1p40);
  EXPECT_TRUE(sum.Exact());
  sum.Add(0x1p-20);
  EXPECT_FALSE(sum.Exact());
}

TEST(OracleTest, TheFirstTieOrNanWins) {
  Reducer argmin(Op::kArgmin, Type::kI64);
  EXPECT_THROW(argmin.Result(), Fault);
  int position = 0;
  for (double item : {3.0, 1.0, 1.0}) argmin.Add(item, position++);
  EXPECT_EQ(argmin.Result(), 1);
  for (double item : {std::nan(""), 0.0, std::nan("")}) argmin.Add(item, position++);
  EXPECT_EQ(argmin.Result(), 3);
}

TEST(OracleTest, PrintsOnlyTheParenthesesNeeded) {
  const Expr x = ArrayOf(Type::kI64);
  EXPECT_EQ(Print(x - x - (x - x * Integer(-1))), "x - x - (x - x * -1)");
  EXPECT_EQ(Print(Binary(Op::kPower, Integer(-2), Unary(Op::kNegate, x))), "(-2) ** -x");
  EXPECT_EQ(Print(Binary(Op::kLess, Binary(Op::kLess, x, x), x)), "(x < x) < x");
}

TEST(OracleTest, TheSameSeedGivesTheSameProgram) {
  for (const uint64_t seed : {1, 3, 4}) EXPECT_EQ(Print(ProgramOf(seed)), Print(ProgramOf(seed)));
}

class RunnerTest : public ::testing::Test {
 protected:
  Expr Vector(Type type, std::vector<Value> values, const Shape& shape = {Axis::kM}) {
    state_.arrays.push_back({std::move(values)});
    return Read(Declare(program_, Variable::Role::kBuffer, type, shape));
  }
  std::vector<Value> Values(const Expr& e) const { return Evaluator(state_).All(*e); }
  void RunItems(std::vector<Statement> body) {
    RunBlock(program_, Prange(i_, UpTo(Length(Axis::kM)), std::move(body)), state_);
  }

  Program program_;
  State state_ = {.setting = {.n = 0, .m = 5, .k = 2}};
  const Expr i_ = IndexName(0), j_ = IndexName(1);
  const Expr x_ = Vector(Type::kI32, {3, -1, 3, 0, -2});
  const Expr y_ = Vector(Type::kI32, {0, 1, 2, 3, 4});
};

TEST_F(RunnerTest, TransposesGathersAndMultiplies) {
  const Expr d = Vector(Type::kI64, {1, 2, 3, 4}, {Axis::kK, Axis::kK});
  const Expr order = Vector(Type::kI64, {1, 0}, {Axis::kK});
  EXPECT_THAT(Values(At(Transpose(Integer(2) * d), {Integer(1)})), ElementsAre(4, 8));
  EXPECT_THAT(Values(At(d, {order})), ElementsAre(3, 4, 1, 2));
  EXPECT_THAT(Values(Product(d, Transpose(d))), ElementsAre(5, 11, 11, 25));
  EXPECT_THAT(Values(Product(order, d)), ElementsAre(1, 2));
  EXPECT_THAT(Values(Diagonal(d + d)), ElementsAre(2, 8));
  EXPECT_EQ(Print(At(Transpose(Product(d, d)), {i_})), "(b2 @ b2).T[i]");
}

TEST_F(RunnerTest, ABlockHasLocalsLoopsAndCollidingAdditions) {
  const Expr total = Local(0, Type::kI64);
  const Statement stop = If(Binary(Op::kGreater, total, Integer(2)), {Break()});
  RunItems({Assign(total, Integer(0)), For(j_, UpTo(i_), {Assign(total, Op::kAdd, j_), stop}),
            Assign(At(y_, {i_ % Integer(2)}), Op::kAdd, total)});
  EXPECT_THAT(Values(y_), ElementsAre(0 + 0 + 1 + 3, 1 + 0 + 3, 2, 3, 4));
}

TEST_F(RunnerTest, RefusesBlocksThatRace) {
  const Expr first = At(y_, {Integer(0)}), next = At(y_, {(i_ + Integer(1)) % Integer(5)});
  EXPECT_THROW(RunItems({Assign(first, i_)}), Unsuitable);
  EXPECT_THROW(RunItems({Assign(At(y_, {i_}), next)}), Unsuitable);
  EXPECT_THROW(RunItems({Assign(first, Op::kAdd, first)}), Unsuitable);
  // It fits in this order, but not if the even items come first.
  const Expr swing = Cast(Type::kI64, Integer(1) - i_ % Integer(2) * Integer(2)) * Integer(1 << 30);
  EXPECT_THROW(RunItems({Assign(first, Op::kAdd, swing)}), Unsuitable);
}

TEST_F(RunnerTest, SortsAreStable) {
  RunSort(program_, {.keys = {{x_, /*descending=*/true}}, .values = {y_}}, state_);
  EXPECT_THAT(Values(x_), ElementsAre(3, 3, 0, -1, -2));
  EXPECT_THAT(Values(y_), ElementsAre(0, 2, 3, 1, 4));
  RunSort(program_, {.keys = {{x_}}, .end_bit = 1}, state_);
  EXPECT_THAT(Values(x_), ElementsAre(0, -2, 3, 3, -1));
}

TEST_F(RunnerTest, ScansAndSegmentsStartFromTheIdentity) {
  RunScan(program_, {.op = Op::kMin, .input = x_, .output = y_, .exclusive = true}, state_);
  EXPECT_THAT(Values(y_), ElementsAre(2147483647, 3, -1, -1, -1));
  const Expr offsets = Vector(Type::kU8, {1, 1, 4}, {Axis::kBordersOfK});
  const Expr sums = Vector(Type::kF64, {9, 9}, {Axis::kK});
  Combine reduce = {.input = x_, .output = sums, .offsets = offsets};
  RunSegmentedReduce(program_, reduce, state_);
  EXPECT_THAT(Values(sums), ElementsAre(0, 2));
  reduce.max_segment_size = Integer(2);
  EXPECT_THROW(RunSegmentedReduce(program_, reduce, state_), Fault);
}

}  // namespace
}  // namespace reprise::oracle
