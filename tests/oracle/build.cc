#include "tests/oracle/build.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

namespace reprise::oracle {
namespace {

using Kind = Expression::Kind;

// An expression that works per element: it is as strong as its operands, and has their shape.
std::shared_ptr<Expression> Make(Kind kind, Type type, std::vector<Expr> args = {}) {
  auto e = std::make_shared<Expression>();
  e->kind = kind;
  e->type = type;
  for (const Expr& arg : args) {
    e->strength = std::max(e->strength, arg->strength);
    e->free_indices |= arg->free_indices;
    if (e->shape.empty()) e->shape = arg->shape;
    Require(arg->shape.empty() || arg->shape == e->shape, "shapes differ");
  }
  e->args = std::move(args);
  return e;
}

Expr Literal(Type type, Value value) {
  auto e = Make(Kind::kLiteral, type);
  e->value = value;
  if (type != Type::kTruth) e->literal = value;
  return e;
}

// Arithmetic on literals is Python's, which is the same as the device's until that wraps or fails.
Value OfLiterals(Op op, Type type, Value a, Value b) {
  Require(b != 0 || op < Op::kDivide || op > Op::kModulo, "a literal is divided by zero");
  if (IsFloat(type)) return Apply(op, type, a, b);
  Require(b >= 0 || (op != Op::kPower && op != Op::kShiftLeft && op != Op::kShiftRight),
          "a negative count");
  const Value size = op == Op::kMultiply    ? a * b
                     : op == Op::kPower     ? std::pow(a, b)
                     : op == Op::kShiftLeft ? a * std::exp2(b)
                                            : std::abs(a) + std::abs(b);
  Require(std::abs(size) < Highest(Type::kI64), "a literal beyond I64");
  return Apply(op, type, a, b);
}

Type ReductionType(Op op, Type item) {
  if (op == Op::kArgmin || op == Op::kArgmax) return Type::kI64;
  if (op == Op::kMin || op == Op::kMax) {
    Require(item != Type::kTruth, "min or max of truth values");
    return item;
  }
  Require(op != Op::kNorm || IsFloat(item), "norm of integers");
  return SumType(item);
}

// A kRead or a kSubscript of an array of shape `axes`.
std::shared_ptr<Expression> Subscripted(Kind kind, Type type, const Shape& axes,
                                        std::vector<Expr> subscripts) {
  Require(subscripts.size() <= axes.size(), "too many subscripts");
  auto e = Make(kind, type, std::move(subscripts));
  for (const Expr& subscript : e->args) {
    Require(!IsFloat(subscript->type) && subscript->type != Type::kTruth, "not an index");
  }
  e->shape.insert(e->shape.end(), axes.begin() + std::ssize(e->args), axes.end());
  e->axes = axes;
  e->strength = e->shape.empty() ? 2 : 3;
  return e;
}

Expr ViewOf(const Variable& matrix, Expression::View view, const char* name, Type type, Axis axis) {
  auto e = Subscripted(Kind::kRead, type, {axis}, {});
  e->id = matrix.id;
  e->name = matrix.name + "." + name;
  e->view = view;
  return e;
}

}  // namespace

Type Promote(const Expression& a, const Expression& b) {
  if (a.type == Type::kTruth) return b.type == Type::kTruth ? Type::kI64 : b.type;
  if (b.type == Type::kTruth) return a.type;
  if (IsFloat(a.type) != IsFloat(b.type)) {
    const Expression& real = IsFloat(a.type) ? a : b;
    const Expression& whole = IsFloat(a.type) ? b : a;
    return real.strength > whole.strength ? real.type : Type::kF64;
  }
  // Beside an integer of up to 32 bits that is no array, an index name is a full I64.
  for (const auto& [index, other] : {std::pair(&a, &b), {&b, &a}}) {
    if (index->strength == 1 && index->free_indices != 0 && index->type == Type::kI64 &&
        other->strength < 3 && other->type != Type::kU64)
      return Type::kI64;
  }
  if (a.strength != b.strength) return a.strength > b.strength ? a.type : b.type;
  if (IsSigned(a.type) == IsSigned(b.type)) return Bits(a.type) > Bits(b.type) ? a.type : b.type;
  const Type with_sign = IsSigned(a.type) ? a.type : b.type;
  const Type without = IsSigned(a.type) ? b.type : a.type;
  if (without == Type::kU64) return Type::kF64;
  return Bits(with_sign) > Bits(without) ? with_sign : Type::kI64;
}

Expr Integer(int64_t value) { return Literal(Type::kI64, value); }
Expr Real(double value) { return Literal(Type::kF64, value); }
Expr Truth(bool value) { return Literal(Type::kTruth, value); }

Expr Get(Parameter parameter) {
  auto e = Make(Kind::kParameter, parameter == Parameter::kScale ? Type::kF64 : Type::kI64);
  e->id = static_cast<int>(parameter);
  return e;
}

Expr Length(Axis axis) {
  if (axis == Axis::kPadded) return Get(Parameter::kN) + Integer(2);
  if (axis == Axis::kWide) return Integer(40) * Get(Parameter::kN);
  if (axis == Axis::kBordersOfN) return Get(Parameter::kN) + Integer(1);
  if (axis == Axis::kBordersOfK) return Get(Parameter::kK) + Integer(1);
  Require(axis != Axis::kEntries, "the number of entries has no name");
  if (axis == Axis::kN) return Get(Parameter::kN);
  return Get(axis == Axis::kM ? Parameter::kM : Parameter::kK);
}

Expr IndexName(int id) {
  Require(id < kIndexNames, "too many index names");
  auto e = Make(Kind::kIndexName, Type::kI64);
  e->id = id;
  e->free_indices = 1u << id;
  return e;
}

Expr Local(int id, Type type) {
  auto e = Make(Kind::kLocal, type);
  e->id = id;
  e->strength = 2;
  e->free_indices = 1u << kIndexNames;
  return e;
}

Expr Iteration() { return Make(Kind::kIteration, Type::kI64); }

Expr Converged(const std::string& loop) {
  auto e = Make(Kind::kConverged, Type::kTruth);
  e->name = loop;
  e->strength = 2;
  return e;
}

Expr Read(const Variable& variable, std::vector<Expr> subscripts) {
  auto e = Subscripted(Kind::kRead, variable.type, variable.shape, std::move(subscripts));
  e->id = variable.id;
  e->name = variable.name;
  e->sparse = variable.role == Variable::Role::kSparse;
  return e;
}

Expr At(const Expr& array, std::vector<Expr> subscripts) {
  Require(!array->sparse, "a subscript of a sparse matrix");
  const bool stored = array->kind == Kind::kRead && array->args.empty();
  auto e = Subscripted(stored ? Kind::kRead : Kind::kSubscript, array->type, array->shape,
                       std::move(subscripts));
  if (stored) {
    e->id = array->id;
    e->name = array->name;
    e->view = array->view;
  } else {
    e->args.insert(e->args.begin(), array);
    e->free_indices |= array->free_indices;
  }
  return e;
}

Expr Transpose(const Expr& array) {
  auto e = Make(Kind::kTranspose, array->type, {array});
  std::ranges::reverse(e->shape);
  e->sparse = array->sparse;
  return e;
}

Expr Unary(Op op, const Expr& a) {
  auto e = Make(Kind::kUnary, a->type, {a});
  e->op = op;
  if (op == Op::kNot || op == Op::kIsFinite) {
    e->type = Type::kTruth;
  } else if (a->type == Type::kTruth) {
    Require(op == Op::kNegate, "a function of a truth value");
    e->type = Type::kI64;
  } else if (op >= Op::kSqrt && !IsFloat(a->type)) {
    e->type = Type::kF64;
  }
  Require(op != Op::kInvert || !IsFloat(a->type), "bits of a float");
  if (a->literal && op >= Op::kNegate && op <= Op::kAbs)
    e->literal = Apply(op, e->type, *a->literal);
  return e;
}

Expr Binary(Op op, const Expr& a, const Expr& b) {
  auto e = Make(Kind::kBinary, Promote(*a, *b), {a, b});
  e->op = op;
  if (op >= Op::kLess && op <= Op::kOr) {
    e->kind = op >= Op::kAnd ? Kind::kLogical : Kind::kComparison;
    e->type = Type::kTruth;
    return e;
  }
  Require(op <= Op::kMultiply || a->type != Type::kTruth || b->type != Type::kTruth,
          "not arithmetic on truth values");
  Require(op < Op::kBitAnd || op > Op::kShiftRight || !IsFloat(e->type), "bits of a float");
  if ((op == Op::kDivide || op == Op::kAtan2) && !IsFloat(e->type)) e->type = Type::kF64;
  Require(op != Op::kPower || IsFloat(e->type) || b->literal.value_or(0) >= 0, "a negative power");
  if (a->literal && b->literal && op <= Op::kShiftRight)
    e->literal = OfLiterals(op, e->type, *a->literal, *b->literal);
  return e;
}

Expr Chain(const Expr& a, Op first, const Expr& b, Op second, const Expr& c) {
  auto e = Make(Kind::kComparison, Type::kTruth, {a, b, c});
  e->op = first;
  e->second_op = second;
  return e;
}

Expr Select(const Expr& condition, const Expr& then_value, const Expr& else_value) {
  Require(then_value->type != Type::kTruth || else_value->type != Type::kTruth,
          "a choice of truth values");
  return Make(Kind::kSelect, Promote(*then_value, *else_value),
              {condition, then_value, else_value});
}

Expr Cast(Type type, const Expr& a) {
  auto e = Make(Kind::kCast, type, {a});
  e->strength = std::max(e->strength, 2);
  return e;
}

Expr Reduce(Op op, std::vector<Expr> arrays) {
  const Type item = op == Op::kDot ? Promote(*arrays[0], *arrays[1]) : arrays[0]->type;
  auto e = Make(Kind::kReduction, ReductionType(op, item), std::move(arrays));
  Require((op != Op::kArgmin && op != Op::kArgmax) || e->shape.size() == 1, "not a vector");
  for (const Expr& array : e->args) Require(!array->shape.empty(), "not an array");
  Require(op != Op::kDot || e->shape.size() == 1 || e->shape.back() != e->shape.end()[-2],
          "a matrix product in NumPy");
  e->op = op;
  e->shape = {};
  e->strength = 2;
  return e;
}

Expr Reduce(Op op, const Expr& item, int index_name, const Range& range) {
  auto e = Make(Kind::kGenerator, ReductionType(op, item->type),
                {range.start, range.stop, range.step, item});
  e->op = op;
  e->id = index_name;
  e->free_indices &= ~(1u << index_name);
  e->strength = 2;
  return e;
}

Expr Product(const Expr& a, const Expr& b) {
  for (const Expr& side : {a, b}) {
    Require(side->shape.size() == 1 || side->shape.size() == 2, "not a vector or a matrix");
  }
  Require(a->shape.back() == b->shape.front(), "shapes differ");
  Require(!a->sparse || !b->sparse, "two sparse matrices");
  auto e = Make(Kind::kProduct, Promote(*a, *b));
  e->args = {a, b};
  e->free_indices = a->free_indices | b->free_indices;
  e->shape.assign(a->shape.begin(), a->shape.end() - 1);
  e->shape.insert(e->shape.end(), b->shape.begin() + 1, b->shape.end());
  e->strength = e->shape.empty() ? 2 : 3;
  Require(!e->shape.empty() || Bits(e->type) == 64, "typed like a dot, or like a product?");
  return e;
}

Expr Diagonal(const Expr& matrix) {
  Require(matrix->shape.size() == 2 && matrix->shape[0] == matrix->shape[1], "not square");
  auto e = Make(Kind::kDiagonal, matrix->type, {matrix});
  e->shape.pop_back();
  return e;
}

Expr Entries(const Variable& matrix) {
  return ViewOf(matrix, Expression::View::kData, "data", matrix.type, Axis::kEntries);
}

Expr Columns(const Variable& matrix) {
  return ViewOf(matrix, Expression::View::kIndices, "indices", Type::kI64, Axis::kEntries);
}

Expr RowOffsets(const Variable& matrix) {
  return ViewOf(matrix, Expression::View::kIndptr, "indptr", Type::kI64,
                BordersOf(matrix.shape[0]));
}

Axis BordersOf(Axis axis) {
  Require(axis == Axis::kN || axis == Axis::kK, "no axis is one longer");
  return axis == Axis::kN ? Axis::kBordersOfN : Axis::kBordersOfK;
}

Expr Tame(const Expr& e, int64_t modulus) {
  return (IsFloat(e->type) ? Unary(Op::kFloor, e) : e) % Integer(modulus);
}

Expr As(Type type, const Expr& e) { return e->type == type ? e : Cast(type, e); }

}  // namespace reprise::oracle
