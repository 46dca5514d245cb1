#include <algorithm>
#include <iterator>
#include <utility>

#include "tests/oracle/build.h"
#include "tests/oracle/expression_maker.h"
#include "tests/oracle/inputs.h"

namespace reprise::oracle {
namespace {

Expr NotEmpty(Axis axis) { return Binary(Op::kGreater, Length(axis), Integer(0)); }

void Join(Expr& guard, const Expr& condition) {
  guard = guard ? Binary(Op::kAnd, guard, condition) : condition;
}

}  // namespace

Expr ExpressionMaker::AddIndex(Axis axis) {
  evaluations_ *= Longest(axis);
  indices_.push_back({NewIndexName(), axis});
  return indices_.back().name;
}

Expr ExpressionMaker::NewIndexName() { return IndexName(next_index_name_++); }

ExpressionMaker ExpressionMaker::WithoutIndices() const {
  ExpressionMaker maker = *this;
  maker.indices_.clear();
  maker.operands_.clear();
  maker.evaluations_ = 1;
  return maker;
}

Variable ExpressionMaker::Pick(const std::function<bool(const Variable&)>& fits) const {
  std::vector<Variable> choices;
  std::ranges::copy_if(scope_->variables, std::back_inserter(choices), fits);
  if (choices.size() > 2 && random_->Percent(60)) choices.erase(choices.begin(), choices.end() - 2);
  return random_->OneOf(choices);
}

bool ExpressionMaker::CanPick(const std::function<bool(const Variable&)>& fits) const {
  return std::ranges::any_of(scope_->variables, fits);
}

Expr ExpressionMaker::Scalar(Family family, int depth) const {
  if (!operands_.empty() && random_->Percent(40)) {
    return random_->Percent(50) ? operands_.back() : random_->OneOf(operands_);
  }
  const bool any_family = random_->Percent(10);
  const auto in_family = [&](const Variable& v) {
    return any_family || FamilyOf(v.type) == family;
  };
  if (depth > 0 && random_->Percent(indices_.empty() ? 55 : 25)) {
    return random_->Percent(indices_.empty() ? 60 : 25) ? Reduction(family, depth - 1)
                                                        : Generator(family, depth - 1);
  }
  const auto element_of = [&](const Variable& v) {
    const bool computed = depth >= 0 && evaluations_ <= Longest(Axis::kN) && random_->Percent(15);
    return Element(computed ? Computed(family, v.shape, depth - 1) : Read(v), depth);
  };
  if (!indices_.empty()) {
    const Index index = random_->Percent(50) ? indices_.back() : random_->OneOf(indices_);
    if (random_->Percent(12)) return index.name;
    return element_of(Pick([&](const Variable& v) {
      return IsDenseArray(v) && in_family(v) && std::ranges::count(v.shape, index.axis);
    }));
  }
  const int form = random_->Between(0, 11);
  if (form == 0 && family == Family::kFloat) return Get(Parameter::kScale);
  if (form == 0) return Get(random_->OneOf({Parameter::kOffset, Parameter::kM, Parameter::kK}));
  if (form <= 2 && scope_->loop_depth > 0) return Iteration();
  if (form == 3 && !scope_->finished_loops.empty()) {
    return Cast(Type::kI64, Converged(random_->OneOf(scope_->finished_loops)));
  }
  if (form >= 9) {
    return element_of(Pick([&](const Variable& v) { return IsDenseArray(v) && in_family(v); }));
  }
  return Read(Pick([&](const Variable& v) { return v.shape.empty() && in_family(v); }));
}

Expr ExpressionMaker::WholeArray(Family family, const Shape& shape, int depth) const {
  const int form = depth >= 0 ? random_->Between(0, 11) : 11;
  if (form <= 1 && shape.size() <= 2 && shape[0] != Axis::kPadded &&
      (shape.size() == 1 || form == 0)) {
    return MatrixOperation(family, shape, depth - 1);
  }
  if (form == 2) {
    const Variable table = Pick([&](const Variable& v) {
      return v.shape.size() == 1 && (!MayBeEmpty(v.shape[0]) || v.shape[0] == shape[0]);
    });
    return Gather(Read(table), shape);
  }
  const auto has_rows = [&](const Variable& v) {
    return IsDenseArray(v) &&
           std::equal(v.shape.begin() + 1, v.shape.end(), shape.begin(), shape.end());
  };
  if (form == 3 && CanPick(has_rows)) return Row(Read(Pick(has_rows)));
  const Shape reversed(shape.rbegin(), shape.rend());
  if (form == 4 && shape.size() > 1 &&
      CanPick([&](const Variable& v) { return IsDenseArray(v) && v.shape == reversed; })) {
    return Transpose(Number(family, reversed, depth - 1));
  }
  const auto fits = [&](const Variable& v) { return IsDenseArray(v) && v.shape == shape; };
  const auto fits_well = [&](const Variable& v) { return fits(v) && FamilyOf(v.type) == family; };
  return Read(CanPick(fits_well) ? Pick(fits_well) : Pick(fits));
}

Expr ExpressionMaker::FixedIndex(Axis axis, int depth) const {
  const Expr length = Length(axis);
  const int form = random_->Between(0, depth > 0 ? 5 : 2);
  if (form == 0) return Integer(0);
  if (form == 1) return depth > 0 ? length - Integer(1) : Integer(-1);
  if (form == 2) return Binary(Op::kFloorDivide, length, Integer(2));
  if (form == 3) {
    const Op op = random_->OneOf({Op::kArgmin, Op::kArgmax});
    return Reduce(op, {WithoutIndices().Number(Family::kFloat, {axis}, 0)});
  }
  return Cast(Type::kI64, WithoutIndices().Number(Family::kInteger, {}, depth - 1)) % length;
}

Expr ExpressionMaker::Subscript(Axis axis, int depth, Expr& guard) const {
  std::vector<Expr> names;
  for (const Index& index : indices_) {
    if (index.axis == axis) names.push_back(index.name);
    if (index.axis == Axis::kN && axis == Axis::kPadded) {
      names.push_back(index.name + Integer(random_->Between(1, 2)));
    }
  }
  const Expr length = Length(axis);
  if (names.empty()) {
    if (MayBeEmpty(axis)) Join(guard, NotEmpty(axis));
    if (indices_.empty() || random_->Percent(50)) return FixedIndex(axis, depth);
    return random_->OneOf(indices_).name % length;
  }
  Expr i = random_->OneOf(names);
  switch (random_->Between(0, depth > 0 ? 13 : 11)) {
    case 0:
      return length - Integer(1) - i;
    case 1:
      return (i + Get(Parameter::kOffset)) % length;
    case 2:
      Join(guard, Binary(Op::kGreater, i, Integer(0)));
      return i - Integer(1);
    case 3:
      Join(guard, Binary(Op::kLess, i, length - Integer(1)));
      return i + Integer(1);
    case 4:
      return Binary(Op::kFloorDivide, i, Integer(2));
    case 5:
      return FixedIndex(axis, depth);
    case 12:
    case 13: {
      Expr anywhere = Number(Family::kInteger, {}, depth - 1);
      Join(guard, Chain(Integer(0), Op::kLessEqual, anywhere, Op::kLess, length));
      return anywhere;
    }
    default:
      return i;
  }
}

Expr ExpressionMaker::Element(const Expr& array, int depth) const {
  Expr guard;
  std::vector<Expr> subscripts;
  subscripts.reserve(array->shape.size());
  for (Axis axis : array->shape) subscripts.push_back(Subscript(axis, depth, guard));
  const Expr element = At(array, std::move(subscripts));
  return guard ? Select(guard, element, Literal(FamilyOf(array->type))) : element;
}

Expr ExpressionMaker::Row(const Expr& matrix) const {
  Expr guard;
  const Expr row = At(matrix, {Subscript(matrix->shape[0], 0, guard)});
  return guard ? Select(guard, row, Literal(FamilyOf(matrix->type))) : row;
}

Expr ExpressionMaker::Reduction(Family family, int depth) const {
  const Shape shape = Pick(IsDenseArray).shape;
  // A short array may be reduced for each element, and so may depend on the index names.
  const bool per_element = shape == Shape{Axis::kM};
  const ExpressionMaker maker = per_element ? *this : WithoutIndices();
  const Expr array = maker.Number(family, shape, depth);
  const Op op = random_->OneOf({Op::kSum, Op::kSum, Op::kDot, Op::kDot, Op::kMin, Op::kMax,
                                family == Family::kFloat ? Op::kNorm : Op::kArgmin,
                                family == Family::kFloat ? Op::kMax : Op::kArgmax});
  if (op == Op::kDot) return Reduce(op, {array, maker.Number(family, shape, 0)});
  if (op == Op::kNorm) return Unary(Op::kFloor, Reduce(op, {array}));
  if (op == Op::kArgmin || op == Op::kArgmax) {
    const Expr found =
        Reduce(op, {random_->Percent(50) ? array : maker.Number(Family::kFloat, shape, 0)});
    return MayBeEmpty(shape[0]) ? Select(NotEmpty(shape[0]), found, Integer(-1)) : found;
  }
  if (op == Op::kSum && random_->Percent(25)) return Reduce(op, {maker.Condition(shape, depth)});
  const Expr reduced = Reduce(op, {array});
  return op == Op::kSum && random_->Percent(50) ? reduced % Integer(11) : reduced;
}

Expr ExpressionMaker::Generator(Family family, int depth) const {
  const Axis axis = random_->OneOf({Axis::kN, Axis::kN, Axis::kM, Axis::kK});
  const Expr length = Length(axis);
  Range range = {Integer(0), length, Integer(1)};
  ExpressionMaker inner = *this;
  const Expr name = inner.AddIndex(axis);
  const bool too_long = inner.evaluations_ > (scope_->loop_depth > 0 ? 4'000 : 40'000);
  const int form = random_->Between(0, too_long ? 1 : 7);
  if (form <= 1) {
    const Expr around = form == 0 && !indices_.empty()
                            ? random_->OneOf(indices_).name
                            : Cast(Type::kI64, Number(Family::kInteger, {}, 0)) % Integer(9);
    range.start = Binary(Op::kMaximum, around - Integer(2), Integer(0));
    range.stop = Binary(Op::kMinimum, around + Integer(random_->Between(0, 2)), length);
    inner.evaluations_ = 3 * evaluations_;
  } else if (form == 2) {
    range = {length - Integer(1), Integer(-1), Integer(random_->OneOf({-1, -1, -3}))};
  } else if (form == 3) {
    range = {Integer(1), length, Integer(2)};
  } else if (form == 4 && !indices_.empty()) {
    range.stop = Binary(Op::kMinimum, random_->OneOf(indices_).name + Integer(1), length);
  }
  const Op op =
      random_->OneOf({Op::kSum, Op::kSum, Op::kSum, Op::kMin, Op::kMax, Op::kArgmin, Op::kArgmax});
  const Expr item =
      random_->Percent(25) ? inner.Generator(family, depth - 1) : inner.Number(family, {}, depth);
  Expr reduced = Reduce(op, item, name->id, range);
  if (op == Op::kSum || random_->Percent(30)) return reduced;
  const Op before = range.step->value > 0 ? Op::kLess : Op::kGreater;
  return Select(Binary(before, range.start, range.stop), reduced, Integer(1));
}

}  // namespace reprise::oracle
