#include "tests/oracle/statement_maker.h"

#include <string>
#include <utility>

#include "tests/oracle/build.h"

namespace reprise::oracle {
namespace {

using Role = Variable::Role;

}  // namespace

Variable Declare(Program& program, Role role, Type type, const Shape& shape) {
  constexpr const char* kPrefixes[] = {"b", "t", "extreme", "A", "out", "rounded"};
  const int id = static_cast<int>(program.variables.size());
  std::string name = kPrefixes[static_cast<int>(role)] + std::to_string(id);
  program.variables.push_back({std::move(name), role, type, shape, id});
  return program.variables.back();
}

Statement Observe(Program& program, const Scope& scope, const Expr& value) {
  const Type type = value->type == Type::kTruth ? Type::kU8 : value->type;
  const Expr output = Read(Declare(program, Role::kOutput, type, value->shape));
  return scope.loop_depth > 0 ? Assign(output, Op::kAdd, value) : Assign(output, value);
}

std::vector<Statement> StatementMaker::Any(int form) {
  if (form <= 2) return {WholeStore(Writable(/*array=*/true, /*declared_only=*/false))};
  if (form <= 4) return {WholeStore(Writable(/*array=*/false, /*declared_only=*/false))};
  if (form <= 10) {
    return {IndexedStore(Writable(/*array=*/true, /*declared_only=*/true), /*partial=*/form >= 9,
                         /*in_place=*/form >= 7 && form <= 9)};
  }
  const Shape shape =
      maker_.Pick([](const Variable& v) { return IsWritable(v) && !v.shape.empty(); }).shape;
  if (form <= 12) return {NewTemporary(shape)};
  if (form == 13) return {NewTemporary({})};
  if (form <= 15) {
    const Family family = form == 14 ? Family::kFloat : Family::kInteger;
    return {Observe(maker_.Number(family, random_.Percent(70) ? shape : Shape{}, 3))};
  }
  if (form == 16) return CopyChangeCompare();
  if (form == 17) return ScalarAroundArrays();
  if (form == 18) return random_.Percent(50) ? Swap() : WidenedTemporary();
  // Mixed types at the ends of their ranges.
  const Variable extreme = maker_.Pick([](const Variable& v) { return v.role == Role::kExtreme; });
  const Expr other = maker_.Number(FamilyOf(extreme.type), extreme.shape, 1);
  const Op op = random_.OneOf({Op::kAdd, Op::kMultiply, Op::kMaximum, Op::kLess, Op::kBitXor});
  const Expr value = Binary(op, Read(extreme), other);
  if (random_.Percent(60)) return {Observe(value)};
  const Op reduction = random_.OneOf({Op::kSum, Op::kMin, Op::kMax, Op::kArgmin, Op::kArgmax});
  return {Observe(Select(Get(Parameter::kN), Reduce(reduction, {value}), Integer(0)))};
}

Statement StatementMaker::Rounded() {
  const Expr x = Cast(Type::kF64, maker_.Number(Family::kFloat, {Axis::kN}, 1));
  // In [0.25, 0.75), where every function is defined, and none has a zero.
  const Expr argument = x % Integer(16) * Real(0.03125) + Real(0.25);
  const auto op =
      static_cast<Op>(random_.Between(static_cast<int>(Op::kExp), static_cast<int>(Op::kAtan2)));
  Expr value = op == Op::kAtan2 ? Binary(op, argument, Real(-1.5)) : Unary(op, argument);
  if (random_.Percent(60)) value = Reduce(Op::kSum, {value});
  return Assign(Read(Declare(program_, Role::kRounded, Type::kF64, value->shape)), value);
}

Statement StatementMaker::Trap(int number) {
  const Expr armed = Cast(Type::kI64, Binary(Op::kEqual, Get(Parameter::kTrap), Integer(number)));
  const Expr safe = Integer(1) - armed;
  const Variable x =
      maker_.Pick([](const Variable& v) { return v.shape == Shape{Axis::kN} && IsWritable(v); });
  const Expr i = IndexName(0);
  const auto store = [&](Type type, const Expr& value) {
    return Assign(Read(Declare(program_, Role::kOutput, type, {Axis::kN}), {i}), value);
  };
  switch (random_.Between(0, 11)) {
    case 0:
      return store(x.type, Read(x, {i + armed}));
    case 1:
      return store(x.type, Read(x, {i - armed}));
    case 2:
      return store(Type::kI64,
                   Binary(random_.OneOf({Op::kFloorDivide, Op::kModulo}), Integer(99), i + safe));
    case 3:
      return store(Type::kI64, Cast(Type::kU8, i % Integer(30) + Integer(227) * armed));
    case 4:
      return store(Type::kU32, i - armed);
    case 5:
      return store(Type::kI64, Binary(Op::kPower, Integer(2), i % Integer(5) - armed));
    case 6:
      return Observe(Reduce(Op::kArgmin, i, 0, {Integer(0), safe, Integer(1)}));
    case 7:
      return Observe(Reduce(Op::kSum, i, 0, {Integer(0), Integer(5), safe}));
    case 8:
      return store(x.type, At(Read(x) + Read(x), {i + armed}));
    case 9: {
      const Variable output = Declare(program_, Role::kOutput, x.type, {Axis::kN});
      return Prange(i, UpTo(Length(Axis::kN)), {Assign(Read(output, {i + armed}), Read(x, {i}))});
    }
    case 10: {
      const Expr last =
          Cast(Type::kI64, Binary(Op::kEqual, Read(x), Read(x))) * (Length(Axis::kN) - safe);
      return Observe(Read(x, {last}));
    }
    default:
      return Assign(
          Read(Declare(program_, Role::kOutput, Type::kF64, {Axis::kM}), {Length(Axis::kM) - safe}),
          Real(0.25));
  }
}

Variable StatementMaker::Writable(bool array, bool declared_only) {
  const auto fits = [&](const Variable& v) {
    return IsWritable(v) && v.shape.empty() != array && (!declared_only || v.role == Role::kBuffer);
  };
  // Often of the shape just written, which is what can be fused with it.
  const Shape shape = maker_.Pick(fits).shape;
  std::vector<Variable> choices;
  for (const Variable& v : scope_.variables) {
    if (fits(v) && v.shape == shape) choices.push_back(v);
  }
  return random_.OneOf(choices);
}

Variable StatementMaker::Temporary(const Expr& first_value) {
  return Declare(program_, Role::kTemporary, first_value->type, first_value->shape);
}

Statement StatementMaker::Store(const Variable& variable, const Expr& target, const Expr& value) {
  if (!unread_.contains(variable.id) && random_.Percent(65)) return Assign(target, value);
  Op op = random_.OneOf({Op::kAdd, Op::kAdd, Op::kSubtract, Op::kSubtract, Op::kMultiply});
  if (op == Op::kMultiply && IsFloat(variable.type) && random_.Percent(30)) op = Op::kDivide;
  Statement statement = Assign(target, op, value);
  if (variable.role == Role::kTemporary && statement.value->type != variable.type) {
    throw Unsuitable("the temporary would widen");
  }
  return statement;
}

Statement StatementMaker::WholeStore(const Variable& variable) {
  const Shape shape = random_.Percent(90) ? variable.shape : Shape{};
  // A store to a buffer converts by itself.
  const Expr value = variable.role == Role::kBuffer && random_.Percent(40)
                         ? maker_.Number(FamilyOf(variable.type), shape, 2)
                         : maker_.Storable(variable.type, shape, 2);
  return Store(variable, Read(variable), value);
}

Statement StatementMaker::IndexedStore(const Variable& variable, bool partial, bool in_place) {
  ExpressionMaker maker = maker_;
  const int64_t rank = std::ssize(variable.shape);
  const int64_t given = in_place || random_.Percent(75) ? rank : random_.Between(1, rank);
  const int64_t fixed = partial ? random_.Between(0, given - 1) : -1;
  std::vector<Expr> subscripts;
  for (int64_t axis = 0; axis < given; ++axis) {
    const bool runs = axis != fixed && (!partial || random_.Percent(80));
    subscripts.push_back(runs ? maker.AddIndex(variable.shape[axis])
                              : maker.FixedIndex(variable.shape[axis], 1));
  }
  const Expr target = Read(variable, std::move(subscripts));
  Expr value = maker.Storable(variable.type, target->shape, in_place ? 1 : 2);
  if (in_place) {
    const Expr moved = maker.Element(Read(variable), 1);
    value = random_.Percent(40) ? moved : moved + value;
    if (random_.Percent(70)) return Assign(target, value);
  }
  return Store(variable, target, value);
}

Statement StatementMaker::NewTemporary(const Shape& shape) {
  const Family family = random_.Percent(60) ? Family::kFloat : Family::kInteger;
  const Expr value =
      random_.Percent(10) ? maker_.Condition(shape, 2) : maker_.Number(family, shape, 2);
  return Assign(Read(Temporary(value)), value);
}

std::vector<Statement> StatementMaker::CopyChangeCompare() {
  const Variable u = Writable(/*array=*/true, /*declared_only=*/true);
  const Expr old = Read(Temporary(Read(u)));
  const Statement change =
      random_.Percent(70) ? IndexedStore(u, random_.Percent(25), true) : WholeStore(u);
  const Expr difference =
      Reduce(random_.OneOf({Op::kMax, Op::kSum}), {Unary(Op::kAbs, Read(u) - old)});
  return {Assign(old, Read(u)), change, Observe(difference)};
}

std::vector<Statement> StatementMaker::Swap() {
  const Variable a = Writable(random_.Percent(70), /*declared_only=*/false);
  const Variable b = maker_.Pick([&](const Variable& v) {
    return IsWritable(v) && v.id != a.id && v.type == a.type && v.shape == a.shape;
  });
  const Expr spare = Read(Temporary(Read(a)));
  return {Assign(spare, Read(a)), Assign(Read(a), Read(b)), Assign(Read(b), spare)};
}

// y += s; s = something of the new y; z -= s.
std::vector<Statement> StatementMaker::ScalarAroundArrays() {
  const Variable s = Writable(/*array=*/false, /*declared_only=*/false);
  const auto fits = [&](const Variable& v) {
    return v.role == Role::kBuffer && !v.shape.empty() && FamilyOf(v.type) == FamilyOf(s.type);
  };
  const Variable y = maker_.Pick(fits), z = maker_.Pick(fits);
  const Expr next = random_.OneOf(
      {maker_.Element(Read(y), 1), Reduce(Op::kSum, {Read(y)}) % Integer(7), Read(s) + Integer(1)});
  return {Assign(Read(y), Op::kAdd, Read(s)), Assign(Read(s), Cast(s.type, next)),
          Assign(Read(z), Op::kSubtract, Read(s))};
}

// An integer first, but F64 throughout because of the second assignment.
std::vector<Statement> StatementMaker::WidenedTemporary() {
  const Expr whole = maker_.Number(Family::kInteger, random_.OneOf({Shape{}, Shape{Axis::kN}}), 1);
  const Expr t = Read(Declare(program_, Role::kTemporary, Type::kF64, whole->shape));
  return {Assign(t, whole), Assign(t, Op::kMultiply, Real(0.5))};
}

}  // namespace reprise::oracle
