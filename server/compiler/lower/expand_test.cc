#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "server/compiler/testing/compile.h"

namespace reprise::test {
namespace {

using ::testing::HasSubstr;

// The forms here are built by hand, since no description can spell them.
class ExpandTest : public ::testing::Test {
 protected:
  ArrayPtr In(std::string_view name) const { return Input(program_, name); }
  int DimOf(std::string_view name, int axis = 0) const { return In(name)->shape[axis]; }
  std::string Lowers(Statement statement) const {
    return TextAfter(Pass::kLower, With(program_, std::move(statement)));
  }
  std::string Lowers(std::string_view target, const ArrayPtr& value) const {
    return Lowers({Update{In(target), value}, ""});
  }
  // `length` elements of a vector, which are known to be in range.
  static ArrayPtr Slice(const ArrayPtr& vector, int64_t start, int64_t step, int length) {
    return arrays::Make({op::View{{{.along = 0, .step = step}}},
                         vector->type,
                         {length},
                         {vector, arrays::Integer(start)}});
  }
  static ArrayPtr Gather(const ArrayPtr& array, const ArrayPtr& positions) {
    return arrays::Make({op::Gather{{0}}, array->type, positions->shape, {array, positions}});
  }

  const Program program_ = Checked(
      "buffers { name: 'flat' shape: 'n * m' } buffers { name: 'places' shape: ['n', 'm'] type: "
      "I64 }");
};

TEST_F(ExpandTest, SlicesOnEitherSide) {
  EXPECT_THAT(Lowers("z", Slice(In("x"), 1, 2, DimOf("z"))),
              HasSubstr("z[i0] = x[((i0 * 2) + 1)]"));
  EXPECT_THAT(Lowers({Update{Slice(In("x"), 3, 1, DimOf("z")), In("z")}, ""}),
              HasSubstr("for i0 in 0..m:\nx[(i0 + 3)] = z[i0]"));
  EXPECT_THAT(
      Lowers({Update{Slice(In("x"), 1, 1, DimOf("z")), Slice(In("x"), 0, 1, DimOf("z"))}, ""}),
      HasSubstr("new_x[i0] = x[i0]\nfor i0 in 0..m:\nx[(i0 + 1)] = new_x[i0]"));
}

TEST_F(ExpandTest, AnIndexIsCheckedAgainstTheSlice) {
  EXPECT_THAT(Lowers("y", Gather(Slice(In("x"), 1, 1, DimOf("z")), In("k"))),
              HasSubstr("y[i0] = select(inrange(k[i0], m), x[(k[i0] + 1)], 0.0)"));
}

TEST_F(ExpandTest, BroadcastsAndReshapes) {
  EXPECT_THAT(Lowers("D", arrays::Along(In("z"), {1}, In("D")->shape)),
              HasSubstr("D[i0, i1] = z[i1]"));
  const auto reshape = [&](std::string_view from, std::string_view to) {
    return Lowers(to, arrays::Make({op::Reshape{}, Type::kF64, In(to)->shape, {In(from)}}));
  };
  EXPECT_THAT(reshape("flat", "D"), HasSubstr("D[i0, i1] = flat[((i0 * m) + i1)]"));
  EXPECT_THAT(reshape("D", "flat"), HasSubstr("flat[i0] = D[quotient(i0, m), remainder(i0, m)]"));
}

TEST_F(ExpandTest, ReductionsOverSomeAxes) {
  EXPECT_THAT(Lowers("z", arrays::Reduce(Reducer::kMax, In("D"), {0})),
              HasSubstr("z[i0] = max(D[k0, i0] for k0 in 0..n)"));
  EXPECT_THAT(Lowers("k", arrays::Reduce(Reducer::kArgMin, In("D"), {1})),
              HasSubstr("k[i0] = argmin(D[i0, k0] for k0 in 0..m)"));
}

TEST_F(ExpandTest, OuterAndBatchedContractions) {
  const auto contract = [&](op::Contract labels, std::string_view a, std::string_view b,
                            std::string_view to) {
    return Lowers(to, arrays::Make({std::move(labels), Type::kF64, In(to)->shape, {In(a), In(b)}}));
  };
  EXPECT_THAT(contract({{0}, {1}}, "x", "z", "D"), HasSubstr("D[i0, i1] = (x[i0] * z[i1])"));
  EXPECT_THAT(contract({{0, 1}, {0, 1}}, "D", "D", "y"),
              HasSubstr("y[i0] = sum((D[i0, k0] * D[i0, k0]) for k0 in 0..m)"));
}

TEST_F(ExpandTest, AScatterIsABlockThatReadsBeforeItWrites) {
  EXPECT_THAT(Lowers({Scatter{Gather(In("y"), In("k")), In("x"), Function::kAdd}, ""}),
              HasSubstr("for i0 in 0..n:\ny[checked(k[i0])] += x[i0]"));
  EXPECT_THAT(
      Lowers({Scatter{Gather(In("y"), In("places")), In("a")}, ""}),
      HasSubstr(
          "for i0 in 0..(n * m):\ny[checked(places[quotient(i0, m), remainder(i0, m)])] = a"));
  EXPECT_THAT(Lowers({Scatter{Gather(In("x"), In("k")), In("x")}, ""}),
              HasSubstr("new_x[i0] = x[i0]\nfor i0 in 0..n:\nx[checked(k[i0])] = new_x[i0]"));
}

}  // namespace
}  // namespace reprise::test
