#include "tests/oracle/block_maker.h"

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "tests/oracle/build.h"
#include "tests/oracle/inputs.h"
#include "tests/oracle/statement_maker.h"

namespace reprise::oracle {
namespace {

using Role = Variable::Role;

class BlockMaker {
 public:
  BlockMaker(Random& random, Program& program, const Scope& scope)
      : random_(random), program_(program), readable_(scope) {}

  Statement Make() {
    own_ = Written([&](const Variable& v) { return v.shape[0] == axis_; }, {axis_});
    counter_ =
        Written([](const Variable& v) { return !IsFloat(v.type) && !MayBeEmpty(v.shape[0]); },
                random_.OneOf({Shape{Axis::kM}, Shape{Axis::kPadded}, Shape{Axis::kM, Axis::kM}}));
    Place place = {ExpressionMaker(random_, readable_)};
    const Expr length = Length(axis_);
    item_ = place.maker.AddIndex(axis_);
    row_ = random_.OneOf({item_, item_, item_, length - Integer(1) - item_,
                          (item_ + Get(Parameter::kOffset)) % length});
    if (random_.Percent(50)) {
      const Expr own = Read(own_, {row_});
      place.maker.AddOperand(own->shape.empty() ? own : Reduce(Op::kMax, {own}));
    }

    Body body;
    NewLocal(place, body);
    for (int64_t steps = random_.Between(1, 3); steps > 0; --steps) AnyStep(place, body);
    Expr total = place.locals[0];
    for (size_t i = 1; i < place.locals.size(); ++i) total = total + place.locals[i];
    body.push_back(StoreOwn(place, total));
    return Prange(item_, RangeOver(axis_), std::move(body));
  }

 private:
  using Body = std::vector<Statement>;

  // What may be named at one place in the block.
  struct Place {
    ExpressionMaker maker;
    std::vector<Expr> locals;
    int depth = 0;
    bool in_for = false;
  };

  Family AnyFamily() { return random_.OneOf({Family::kFloat, Family::kInteger}); }

  // An array that `fits`, or a new one of `shape`. The block's expressions will not read it.
  Variable Written(const std::function<bool(const Variable&)>& fits, const Shape& shape) {
    const ExpressionMaker maker(random_, readable_);
    const auto writable = [&](const Variable& v) {
      return IsWritable(v) && !v.shape.empty() && v.shape.size() <= 2 && fits(v);
    };
    if (random_.Percent(40) || !maker.CanPick(writable)) {
      const Type type = random_.OneOf({Type::kF64, Type::kI64, Type::kI32, Type::kU32, Type::kU8});
      return Declare(program_, Role::kBuffer, type, shape);
    }
    Variable chosen = maker.Pick(writable);
    std::erase_if(readable_.variables, [&](const Variable& v) { return v.id == chosen.id; });
    return chosen;
  }

  Range RangeOver(Axis axis) {
    const Expr length = Length(axis);
    return random_.OneOf(
        {UpTo(length), UpTo(length), UpTo(length),
         Range{Integer(1), length, Integer(random_.Between(1, 2))},
         Range{length - Integer(1), Integer(-1), Integer(random_.OneOf({-1, -3}))}});
  }

  // Inside a `for`, it is cheap.
  Expr Scalar(const Place& place, Family family) {
    if (place.in_for) return place.maker.Number(family, {}, 0) + place.maker.Number(family, {}, -1);
    return random_.Percent(45) ? FromWholeArrays(place.maker, family)
                               : place.maker.Number(family, {}, 1);
  }

  Expr FromWholeArrays(const ExpressionMaker& maker, Family family) {
    const int form = random_.Between(0, 8);
    if (form <= 1) return At(maker.MatrixOperation(family, {axis_}, -1), {item_});
    if (form == 2) return maker.Element(maker.Computed(family, {axis_}, -1), 0);
    if (form == 3) return Tame(Reduce(Op::kSum, {maker.Computed(family, {Axis::kK}, -1)}));
    const Expr row = At(maker.Matrix(family, axis_, std::nullopt, /*sparse=*/false, 0), {item_});
    const Expr w = maker.Number(family, row->shape, -1);
    if (form <= 5) return Reduce(Op::kSum, {row * w});
    if (form == 6) return random_.Percent(50) ? Product(row, w) : Reduce(Op::kDot, {row, w});
    if (form == 7) return Reduce(random_.OneOf({Op::kMax, Op::kArgmin}), {row - w});
    Require(row->shape[0] != Axis::kN && axis_ != Axis::kN, "too much work for the interpreter");
    return maker.Element(
        Product(maker.Matrix(family, Axis::kK, row->shape[0], /*sparse=*/false, 0), row), 0);
  }

  void Introduce(Place& place, const Expr& local) {
    place.locals.push_back(local);
    place.maker.AddOperand(local);
  }

  void NewLocal(Place& place, Body& body) {
    const Expr value = Scalar(place, AnyFamily());
    const Expr local = Local(locals_++, value->type);
    body.push_back(Assign(local, value));
    Introduce(place, local);
  }

  // A step that has an effect outside the body that it stands in, and perhaps a local for it.
  void AnyStep(Place& place, Body& body) {
    const std::vector<Expr> outer = place.locals;
    if (random_.Percent(20)) NewLocal(place, body);
    const int form = random_.Between(place.depth >= 2 ? 5 : 0, 9);
    if (form <= 2) return Choice(place, body);
    if (form <= 4) return Loop(place, body);
    if (form <= 6) return body.push_back(Accumulate(place));
    if (form == 7) return body.push_back(StoreOwn(place, Scalar(place, FamilyOf(own_.type))));
    const Expr local = random_.OneOf(outer);
    const Expr value = As(local->type, Scalar(place, FamilyOf(local->type)));
    const Op op = random_.OneOf({Op::kAdd, Op::kSubtract});
    body.push_back(random_.Percent(70) ? Assign(local, op, value)
                                       : Assign(local, Binary(Op::kMaximum, local, value)));
  }

  Body Inner(Place place) {
    ++place.depth;
    Body body;
    AnyStep(place, body);
    return body;
  }

  void Choice(Place& place, Body& body) {
    const Expr condition = place.maker.Condition({}, 1);
    Statement choice = If(condition, Inner(place));
    const int form = random_.Between(0, 3);
    if (form == 1 || form == 2) choice.otherwise = Inner(place);
    if (form == 3) {
      const Expr second = place.maker.Condition({}, 0);
      choice.otherwise = {If(second, Inner(place))};
    }
    if (form == 2) {  // A local that both sides assign outlives them.
      const Expr value = Scalar(place, AnyFamily());
      const Expr local = Local(locals_++, value->type);
      choice.body.push_back(Assign(local, value));
      choice.otherwise.push_back(Assign(local, As(local->type, place.locals[0])));
      Introduce(place, local);
    }
    body.push_back(std::move(choice));
  }

  // Sums into a local that starts as an integer, and so may be widened by its second assignment.
  void Loop(Place& place, Body& body) {
    Place inside = place;
    inside.in_for = true;
    const auto [index, range] = Counting(inside, /*nested=*/place.in_for);
    const Family family = AnyFamily();
    const Expr total = Local(locals_++, family == Family::kFloat ? Type::kF64 : Type::kI64);
    const Expr term = Scalar(inside, family);
    Body steps = {Assign(total, Op::kAdd, term->type == Type::kF32 ? term : As(total->type, term))};
    inside.locals.push_back(total);
    if (random_.Percent(50)) {
      const Expr enough = random_.Percent(50) ? Binary(Op::kGreater, total, Integer(9))
                                              : inside.maker.Condition({}, 0);
      steps.insert(random_.Percent(50) ? steps.begin() : steps.end(), If(enough, {Break()}));
    }
    if (random_.Percent(40)) {
      for (Statement& step : Inner(inside)) steps.push_back(std::move(step));
    }
    body.push_back(Assign(total, Integer(0)));
    body.push_back(For(index, range, std::move(steps)));
    Introduce(place, total);
    if (place.depth > 0)
      body.push_back(Assign(place.locals[0], Op::kAdd, As(place.locals[0]->type, Tame(total))));
  }

  // The index and the range of a `for`, whose body is at `inside`.
  std::pair<Expr, Range> Counting(Place& inside, bool nested) {
    ExpressionMaker& maker = inside.maker;
    const int form = random_.Between(0, nested ? 1 : 3);
    if (form == 0 || (form > 1 && axis_ == Axis::kM)) {
      const Axis axis = nested || axis_ == Axis::kN ? Axis::kM : Axis::kK;
      return {maker.AddIndex(axis), RangeOver(axis)};
    }
    const Expr index = maker.NewIndexName();
    if (form == 1) {  // The body may change what the bound was read from.
      const Expr stop = Cast(Type::kI64, Tame(random_.OneOf(inside.locals), 4));
      maker.AddOperand(index);
      return {index, UpTo(stop)};
    }
    const Variable a = maker.Pick(
        [&](const Variable& v) { return v.role == Role::kSparse && v.shape[0] == axis_; });
    const Expr x = maker.Number(FamilyOf(a.type), {a.shape[1]}, -1);
    maker.AddOperand(At(Entries(a), {index}) * At(x, {At(Columns(a), {index})}));
    return {index,
            {At(RowOffsets(a), {item_}), At(RowOffsets(a), {item_ + Integer(1)}), Integer(1)}};
  }

  Statement StoreOwn(const Place& place, const Expr& value) {
    std::vector<Expr> subscripts = {row_};
    if (own_.shape.size() == 2) subscripts.push_back(place.maker.FixedIndex(own_.shape[1], 0));
    const Expr target = Read(own_, std::move(subscripts));
    const Expr small = As(own_.type, Tame(value, 61));
    const int form = random_.Between(0, 5);
    return form <= 3 ? Assign(target, small)
                     : Assign(target, form == 4 ? Op::kAdd : Op::kSubtract, small);
  }

  // Many items add to one element.
  Statement Accumulate(const Place& place) {
    std::vector<Expr> subscripts;
    for (const Axis axis : counter_.shape) {
      const Expr anywhere = Cast(Type::kI64, place.maker.Number(Family::kInteger, {}, -1));
      subscripts.push_back(random_.Percent(85) ? anywhere % Length(axis) : Integer(0));
    }
    Expr term = random_.Percent(30) ? Integer(1) : Scalar(place, FamilyOf(counter_.type));
    if (counter_.role == Role::kTemporary || random_.Percent(50))
      term = As(counter_.type, Tame(term));
    return Assign(Read(counter_, std::move(subscripts)),
                  random_.OneOf({Op::kAdd, Op::kAdd, Op::kSubtract}), term);
  }

  Random& random_;
  Program& program_;
  // Without the arrays that the block writes.
  Scope readable_;
  const Axis axis_ = random_.OneOf({Axis::kN, Axis::kN, Axis::kN, Axis::kK, Axis::kK, Axis::kM});
  Variable own_, counter_;
  // The block's index, and the row of `own_` that belongs to it.
  Expr item_, row_;
  int locals_ = 0;
};

}  // namespace

Statement ProposeBlock(Random& random, Program& program, const Scope& scope) {
  return BlockMaker(random, program, scope).Make();
}

}  // namespace reprise::oracle
