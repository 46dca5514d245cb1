#include "tests/oracle/array_maker.h"

#include <optional>

#include "tests/oracle/build.h"
#include "tests/oracle/inputs.h"
#include "tests/oracle/statement_maker.h"

namespace reprise::oracle {
namespace {

using Role = Variable::Role;

// A temporary would widen, and an integer array takes no float.
Statement Overwrite(const Variable& variable, const Expr& target, const Expr& value) {
  const bool converts =
      variable.role != Role::kTemporary && (IsFloat(variable.type) || !IsFloat(value->type));
  return Assign(target, converts ? value : As(variable.type, value));
}

// `target op= value`.
Statement Overwrite(const Variable& variable, const Expr& target, Op op, const Expr& value) {
  return Assign(target, op, As(variable.type, value));
}

}  // namespace

Shape ArrayMaker::AnyShape(size_t least, size_t most) {
  return maker_
      .Pick([&](const Variable& v) {
        return IsDenseArray(v) && v.shape.size() >= least && v.shape.size() <= most;
      })
      .shape;
}

Variable ArrayMaker::Target(size_t rank, bool square) {
  return maker_.Pick([&](const Variable& v) {
    return IsWritable(v) && v.shape.size() == rank && (!square || v.shape[0] == v.shape[1]);
  });
}

ArrayMaker::Statements ArrayMaker::ComputedValue(int form) {
  if (form == 0) {  // y[i] = (A @ x)[i - 1]
    const Shape shape = AnyShape(1, 2);
    ExpressionMaker maker = maker_;
    std::vector<Expr> indices;
    for (const Axis axis : shape) indices.push_back(maker.AddIndex(axis));
    const Expr value = maker.Element(maker.Computed(AnyFamily(), shape, 0), 0);
    return {Assign(Read(Declare(program_, Role::kOutput, value->type, shape), indices), value)};
  }
  const Expr value = WholeValue(form);
  const auto fits = [&](const Variable& v) { return IsWritable(v) && v.shape == value->shape; };
  if (random_.Percent(50) || !maker_.CanPick(fits)) return {Observe(program_, scope_, value)};
  const Variable target = maker_.Pick(fits);
  return {
      Overwrite(target, Read(target), random_.Percent(50) ? Op::kAdd : Op::kSubtract, Tame(value))};
}

Expr ArrayMaker::WholeValue(int form) {
  const Family family = AnyFamily();
  if (form == 1) return maker_.Element(maker_.Computed(family, AnyShape(1, 2), 0), 1);
  if (form == 2) return maker_.Row(Transpose(maker_.Computed(family, AnyShape(2, 3), -1)));
  if (form == 3) {
    const Shape shape = AnyShape(1, 2);
    const Expr table =
        random_.Percent(60) ? maker_.Computed(family, shape, -1) : maker_.Number(family, shape, -1);
    // Rows are gathered into few rows or as many.
    if (MayBeEmpty(shape[0])) return maker_.Gather(table, {shape[0]});
    return maker_.Gather(table, shape.size() == 1 ? AnyShape(1, 2) : Shape{Axis::kM});
  }
  if (form == 10) {
    const Expr right = maker_.Matrix(family, random_.OneOf({Axis::kN, Axis::kK}), std::nullopt,
                                     /*sparse=*/true, 0);
    return Product(maker_.Matrix(family, Axis::kM, right->shape[0], /*sparse=*/false, 0), right);
  }
  const Axis rows = random_.OneOf({Axis::kN, Axis::kN, Axis::kK, Axis::kM});
  const bool sparse = rows != Axis::kM && random_.Percent(50);
  if (form == 4) return Diagonal(maker_.Matrix(family, rows, rows, sparse, 0));
  if (form == 5) return Diagonal(maker_.Computed(family, {Axis::kK, Axis::kK}, -1));
  if (form == 6)
    return maker_.MatrixOperation(family, {rows, rows == Axis::kN ? Axis::kM : rows}, 0);
  const Expr matrix = maker_.Matrix(family, rows, std::nullopt, sparse && form != 7, 0);
  if (form == 7) {
    const Axis columns = rows == Axis::kM ? random_.OneOf({Axis::kM, matrix->shape[1]})
                                          : random_.OneOf({Axis::kM, Axis::kK});
    return Product(matrix, maker_.Matrix(family, matrix->shape[1], columns, /*sparse=*/false, 0));
  }
  if (form == 8) return Product(matrix, maker_.Computed(family, {matrix->shape[1]}, -1));
  return Product(maker_.Number(family, {rows}, 1), matrix);
}

// After `old = u`, the update reads either of the two, and `old` may be needed afterwards.
ArrayMaker::Statements ArrayMaker::InPlace(int form) {
  const Variable target = form <= 5 ? Target(1) : Target(2, /*square=*/form <= 9);
  Statements out;
  Expr source = Read(target), old;
  if (random_.Percent(50)) {
    old = Read(Declare(program_, Role::kTemporary, target.type, target.shape));
    out.push_back(Assign(old, source));
    if (random_.Percent(60)) source = old;
  }
  out.push_back(form <= 5   ? InPlaceOnVector(target, source, form)
                : form <= 9 ? InPlaceOnSquare(target, source, form - 6)
                            : InPlaceOnRows(target, source, form - 10));
  if (old && (source != old || random_.Percent(50))) {
    const Expr change = Read(target) - old;
    out.push_back(
        Observe(program_, scope_, random_.Percent(50) ? change : Reduce(Op::kSum, {change * old})));
  } else if (random_.Percent(40)) {
    out.push_back(Observe(program_, scope_, Read(target)));
  }
  if (random_.Percent(scope_.loop_depth > 0 ? 70 : 40)) {
    out.push_back(Assign(Read(target), Tame(Read(target), 11)));
  }
  return out;
}

Statement ArrayMaker::InPlaceOnVector(const Variable& vector, const Expr& source, int form) {
  const Expr x = Read(vector), i = IndexName(0);
  const Axis axis = vector.shape[0];
  const Family family = FamilyOf(vector.type);
  const Expr mirrored = Length(axis) - Integer(1) - i;
  if (form <= 1) {
    const Expr matrix = maker_.Matrix(family, axis, axis, /*sparse=*/axis == Axis::kN, 0);
    const Expr product = form == 0 ? Product(matrix, source) : Product(source, matrix);
    return random_.Percent(70) ? Overwrite(vector, x, product)
                               : Overwrite(vector, x, Op::kSubtract, product);
  }
  if (form == 2) return Assign(At(x, {i}), At(source, {mirrored}));
  if (form == 3) {
    const Expr sum = source + maker_.Number(family, vector.shape, 0);
    return Overwrite(vector, At(x, {i}),
                     At(sum, {random_.Percent(50) ? mirrored : (i + Integer(1)) % Length(axis)}));
  }
  if (form == 4) return Assign(x, maker_.Gather(source, vector.shape));
  return Overwrite(vector, x, Op::kSubtract, maker_.Element(source, 1));
}

Statement ArrayMaker::InPlaceOnSquare(const Variable& square, const Expr& source, int form) {
  const Expr u = Read(square), i = IndexName(0);
  const Expr mirrored = Length(square.shape[0]) - Integer(1) - i;
  if (form == 0) return Assign(u, Transpose(source));
  if (form == 1) {
    return Assign(u, Op::kSubtract, Transpose(random_.Percent(50) ? source : Integer(2) * source));
  }
  if (form == 2) {
    const Expr other =
        maker_.Matrix(FamilyOf(square.type), square.shape[0], square.shape[0], /*sparse=*/false, 0);
    return Overwrite(square, u,
                     random_.Percent(50) ? Product(source, other) : Product(other, source));
  }
  const Expr value = random_.OneOf({At(source, {mirrored, mirrored}),
                                    At(source, {i, mirrored}) - At(u, {Integer(0), Integer(0)}),
                                    Reduce(Op::kSum, {At(Transpose(source), {mirrored})}),
                                    At(Diagonal(source), {mirrored})});
  return Overwrite(square, At(u, {i, i}), value);
}

// One row or column from others, or every row from another.
Statement ArrayMaker::InPlaceOnRows(const Variable& matrix, const Expr& source, int form) {
  const Expr v = Read(matrix), i = IndexName(0);
  const Axis rows = matrix.shape[0], columns = matrix.shape[1];
  if (form == 0) {
    const Expr to = At(v, {maker_.FixedIndex(rows, 1)});
    const Expr from = At(source, {maker_.FixedIndex(rows, 1)});
    const Expr more = random_.OneOf({maker_.Number(FamilyOf(matrix.type), {columns}, 0), to,
                                     maker_.Element(source, 0), maker_.Gather(to, {columns})});
    return Overwrite(matrix, to, from + more);
  }
  const Expr mirrored = Length(rows) - Integer(1) - i;
  if (random_.Percent(50)) return Assign(At(v, {i}), At(source, {mirrored}) + At(v, {Integer(0)}));
  const Expr to = At(v, {i, maker_.FixedIndex(columns, 0)});
  return Assign(to, At(source, {mirrored, maker_.FixedIndex(columns, 0)}));
}

ArrayMaker::Statements ArrayMaker::WriteEntries(const Variable& matrix, int form) {
  const Expr data = Entries(matrix), columns = Columns(matrix), i = IndexName(0), j = IndexName(1);
  const Expr x = maker_.Number(FamilyOf(matrix.type), {matrix.shape[1]}, -1);
  if (form == 0) return {Assign(data, Op::kMultiply, Integer(-1))};
  if (form == 1) return {Overwrite(matrix, data, Tame(data + At(x, {columns})))};
  if (form == 2)
    return {
        Overwrite(matrix, At(data, {i}),
                  Tame(At(data, {Binary(Op::kFloorDivide, i, Integer(2))}) + At(columns, {i})))};
  if (form == 3) return {Overwrite(matrix, data, Tame(data - Reduce(Op::kSum, {data})))};
  const Expr offsets = RowOffsets(matrix), entry = At(data, {j});
  const Statement change =
      If(Binary(Op::kEqual, At(columns, {j}), i), {Assign(entry, Op::kAdd, Integer(1))},
         {Overwrite(matrix, entry, Tame(entry - At(x, {At(columns, {j})}), 5))});
  const Range row = {At(offsets, {i}), At(offsets, {i + Integer(1)}), Integer(1)};
  return {Prange(i, UpTo(Length(matrix.shape[0])), {For(j, row, {change})})};
}

ArrayMaker::Statements ArrayMaker::ObserveProducts(const Variable& matrix) {
  const Expr a = Read(matrix);
  const Expr right = maker_.Number(FamilyOf(matrix.type), {matrix.shape[1]}, -1);
  const Expr left = maker_.Number(FamilyOf(matrix.type), {matrix.shape[0]}, -1);
  return {Observe(program_, scope_, Product(a, right)),
          Observe(program_, scope_,
                  random_.Percent(70) ? Product(Transpose(a), left) : Product(left, a))};
}

}  // namespace reprise::oracle
