// The arithmetic that generated kernels use, at the edges where C++'s own is undefined.
#include <gtest/gtest.h>

#include <cmath>

// In the order of the prelude.
// clang-format off
#include "kernels/cpu/target.h"
#include "kernels/common/floats.h"
#include "kernels/common/exits.h"
#include "kernels/cpu/loops.h"
// clang-format on

namespace reprise::kernels {
namespace {

class ArithmeticTest : public ::testing::Test {
 protected:
  Control control_{};
  Context c_{reinterpret_cast<u64>(&control_), {0, 1}};
};

TEST_F(ArithmeticTest, IntegersWrapAndFloor) {
  EXPECT_EQ(Add(Highest<i64>(), i64{1}), Lowest<i64>());
  EXPECT_EQ(FloorDivide(c_, 0, Lowest<i32>(), -1), Lowest<i32>());
  EXPECT_EQ(Modulo(c_, 0, Lowest<i64>(), i64{-1}), 0);
  EXPECT_EQ(Modulo(c_, 0, -7, 3), 2);
  EXPECT_EQ(ShiftLeft(1, 32), 0);
  EXPECT_EQ(ShiftRight(-5, 99), -1);
  EXPECT_EQ(Steps(c_, 0, Highest<i64>(), Lowest<i64>(), Lowest<i64>()), 2);
  EXPECT_EQ(Area(1ULL << 40, 1ULL << 40), Unsigned(Highest<i64>()));
  EXPECT_EQ(control_.failed, 0);
}

TEST_F(ArithmeticTest, ACastFailsExactlyPastTheLastValueThatFits) {
  EXPECT_EQ(Narrow<i64>(c_, 0, -0x1p63), Lowest<i64>());
  EXPECT_EQ(Narrow<u8>(c_, 0, 255.9), 255);
  EXPECT_EQ(Narrow<u32>(c_, 0, -0.9), 0);
  EXPECT_EQ(control_.failed, 0);
  for (const f64 value : {0x1p63, std::nan("")}) {
    control_ = {};
    EXPECT_EQ(Narrow<i64>(c_, 7, value), 0);
    EXPECT_EQ(control_.site, 7);
  }
}

}  // namespace
}  // namespace reprise::kernels
