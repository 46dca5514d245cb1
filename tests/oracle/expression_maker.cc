#include "tests/oracle/expression_maker.h"

#include <utility>

#include "tests/oracle/build.h"

namespace reprise::oracle {

Expr ExpressionMaker::Number(Family family, const Shape& shape, int depth) const {
  if (depth > 0 && random_->Percent(70)) return Coerce(family, Operation(family, shape, depth - 1));
  return Coerce(family, shape.empty() ? Scalar(family, depth) : WholeArray(family, shape, depth));
}

Expr ExpressionMaker::Condition(const Shape& shape, int depth) const {
  const Family family = random_->OneOf({Family::kFloat, Family::kInteger});
  const int form = depth > 0 ? random_->Between(0, 11) : 11;
  if (form <= 1) {
    const Expr first = Condition(shape, depth - 1);
    const Expr second = Condition(random_->Percent(70) ? shape : Shape{}, depth - 1);
    return Binary(form == 0 ? Op::kAnd : Op::kOr, first, second);
  }
  if (form == 2) return Unary(Op::kNot, Condition(shape, depth - 1));
  const Expr a = Number(family, shape, depth - 1);
  if (form == 3) return Chain(Integer(-3), Op::kLess, a, Op::kLessEqual, Integer(5));
  if (form == 4) return Unary(IsFloat(a->type) ? Op::kIsFinite : Op::kNot, a);
  if (form == 5 && family == Family::kInteger) {
    const Expr quotient = Binary(Op::kFloorDivide, Integer(24), a);
    const Expr safe = Binary(Op::kGreater, quotient, Integer(3));
    return Binary(random_->Percent(50) ? Op::kAnd : Op::kOr, a, safe);
  }
  const Op op = random_->OneOf(
      {Op::kLess, Op::kLessEqual, Op::kGreater, Op::kGreaterEqual, Op::kEqual, Op::kNotEqual});
  return Binary(op, a, Operand(family, shape, depth - 1));
}

Expr ExpressionMaker::Storable(Type type, const Shape& shape, int depth) const {
  Expr e = Number(FamilyOf(type), shape, depth);
  if (IsFloat(type)) {
    if (random_->Percent(20)) e = e % Integer(random_->Between(5, 16));
    return e->type == type || type == Type::kF64 ? e : Cast(type, e);
  }
  if (e->type == type || (type == Type::kI64 && e->type != Type::kU64)) return e;
  if (random_->Percent(70)) e = e % Integer(random_->Between(7, 100));
  return Cast(type, e);
}

Expr ExpressionMaker::Literal(Family family) const {
  if (family == Family::kInteger) return Integer(random_->OneOf({-7, -2, -1, 1, 2, 3, 5, 200}));
  return Real(random_->OneOf({-3.0, -1.5, -0.5, 0.25, 0.5, 2.0, 2.5}));
}

// The other operand of an operation: now and then a scalar, or an integer beside a float.
Expr ExpressionMaker::Operand(Family family, const Shape& shape, int depth) const {
  if (family == Family::kFloat && random_->Percent(20)) family = Family::kInteger;
  if (random_->Percent(15)) return Literal(family);
  if (random_->Percent(25)) return WithoutIndices().Number(family, {}, depth);
  return Number(family, shape, depth);
}

Expr ExpressionMaker::Operation(Family family, const Shape& shape, int depth) const {
  const int form = random_->Between(0, 19);
  if (form >= 14) {
    return family == Family::kFloat ? FloatOperation(shape, depth) : IntegerOperation(shape, depth);
  }
  Expr a = Number(family, shape, depth);
  if (form == 13) return a * Condition(shape, depth);
  if (form == 12) {
    return Unary(
        random_->OneOf({Op::kNegate, Op::kNegate, Op::kPlus, Op::kAbs, Op::kAbs, Op::kSign}), a);
  }
  Expr b = Operand(family, shape, depth);
  if (random_->Percent(40)) std::swap(a, b);
  if (form >= 10) return Select(Condition(random_->Percent(75) ? shape : Shape{}, depth), a, b);
  if (form == 9) return Binary(random_->OneOf({Op::kMinimum, Op::kMaximum}), a, b);
  return Binary(random_->OneOf({Op::kAdd, Op::kSubtract, Op::kMultiply}), a, b);
}

Expr ExpressionMaker::FloatOperation(const Shape& shape, int depth) const {
  const Expr a = Number(random_->Percent(75) ? Family::kFloat : Family::kInteger, shape, depth);
  const Op rounding = random_->OneOf({Op::kRound, Op::kFloor, Op::kCeil});
  switch (random_->Between(0, 7)) {
    case 0:
      return Binary(Op::kDivide, a, Integer(random_->OneOf({2, 4, -2})));
    case 1: {
      const Op op = random_->OneOf({Op::kFloorDivide, Op::kModulo});
      return Binary(op, a, Literal(Family::kFloat));
    }
    case 2:
      return Unary(rounding, a);
    case 3:
      return Binary(Op::kPower, a, Integer(2));
    case 4:
      return Unary(rounding, Unary(Op::kSqrt, Unary(Op::kAbs, a)));
    case 5: {
      const Expr divisor = Number(Family::kFloat, shape, 0);
      const Expr quotient = Unary(rounding, Binary(Op::kDivide, a, divisor));
      return Select(Binary(Op::kNotEqual, divisor, Integer(0)), quotient, a);
    }
    case 6:
      return Select(Unary(Op::kIsFinite, a), a, Literal(Family::kFloat));
    default:
      return Cast(random_->OneOf({Type::kF32, Type::kF64}), a);
  }
}

Expr ExpressionMaker::IntegerOperation(const Shape& shape, int depth) const {
  const Expr a = Number(Family::kInteger, shape, depth);
  const Expr b = Operand(Family::kInteger, shape, depth);
  const Op division = random_->OneOf({Op::kFloorDivide, Op::kModulo});
  const Op shift = random_->OneOf({Op::kShiftLeft, Op::kShiftRight});
  switch (random_->Between(0, 10)) {
    case 0:
      return Binary(division, a, Integer(random_->OneOf({-4, -3, -1, 2, 3, 7, 8})));
    case 1:
      return Select(Binary(Op::kNotEqual, b, Integer(0)), Binary(division, a, b), a);
    case 2:
      return Binary(random_->OneOf({Op::kBitAnd, Op::kBitOr, Op::kBitXor}), a, b);
    case 3:
      return Binary(shift, a, b);
    case 4:
      return Binary(shift, a, Integer(random_->OneOf({1, 3, 7, 8, 31, 32, 63, 64})));
    case 5:
      return a * Integer(random_->OneOf<int64_t>({1103515245, 6364136223846793005})) % Integer(13);
    case 6:
      return Binary(Op::kPower, a, b % Integer(4));
    case 7:
      return Unary(Op::kInvert, a);
    case 8: {
      const Type type = random_->OneOf({Type::kI32, Type::kI64, Type::kU32, Type::kU64, Type::kU8});
      return Cast(type, Binary(Op::kBitAnd, a, Integer(127)));
    }
    case 9: {
      const Expr first = Condition(shape, depth);
      return first - Condition(shape, depth);
    }
    default:
      return Number(Family::kFloat, shape, depth);
  }
}

Expr ExpressionMaker::Coerce(Family family, const Expr& e) const {
  if (family == Family::kFloat) return IsFloat(e->type) ? e : e * Literal(family);
  if (!IsFloat(e->type) && e->type != Type::kTruth) return e;
  return Cast(random_->OneOf({Type::kI32, Type::kI64}), e);
}

}  // namespace reprise::oracle
