#include <optional>

#include "tests/oracle/build.h"
#include "tests/oracle/expression_maker.h"

namespace reprise::oracle {

Expr ExpressionMaker::Computed(Family family, const Shape& shape, int depth) const {
  const int form = random_->Between(0, 9);
  if (form <= 3 && shape.size() <= 2 && shape[0] != Axis::kPadded)
    return MatrixOperation(family, shape, depth);
  const ExpressionMaker maker = WithoutIndices();
  const Expr a = maker.Number(family, shape, depth);
  if (form <= 5) return Literal(family) * a;
  const Expr b = maker.Number(family, shape, -1);
  if (form == 6) return Select(Binary(Op::kLess, a, b), a, Literal(family));
  return Binary(random_->OneOf({Op::kAdd, Op::kAdd, Op::kSubtract, Op::kMultiply}), a, b);
}

Expr ExpressionMaker::MatrixOperation(Family family, const Shape& shape, int depth) const {
  const bool sparse = shape[0] != Axis::kM && random_->Percent(55);
  if (shape.size() == 2) {
    const Expr left = Matrix(family, shape[0], std::nullopt, sparse, depth);
    const Axis inner = left->shape[1];
    const bool right_sparse =
        !sparse && inner != Axis::kM && shape[1] != Axis::kM && random_->Percent(30);
    return Product(left, Matrix(family, inner, shape[1], right_sparse, depth));
  }
  const Expr matrix = Matrix(family, shape[0], std::nullopt, sparse, depth);
  if (matrix->shape[0] == matrix->shape[1] && random_->Percent(20)) return Diagonal(matrix);
  const Expr vector = WithoutIndices().Number(family, {matrix->shape[1]}, depth);
  if (random_->Percent(75)) return Product(matrix, vector);
  return Product(
      vector, matrix->kind == Expression::Kind::kTranspose ? matrix->args[0] : Transpose(matrix));
}

Expr ExpressionMaker::Matrix(Family family, Axis rows, std::optional<Axis> columns, bool sparse,
                             int depth) const {
  bool transposed = random_->Percent(30);
  const auto fits = [&](const Variable& v) {
    return v.shape.size() == 2 && (v.role == Variable::Role::kSparse) == sparse &&
           v.type != Type::kTruth && v.shape[transposed ? 1 : 0] == rows &&
           (!columns || v.shape[transposed ? 0 : 1] == *columns);
  };
  if (!CanPick(fits)) transposed = !transposed;
  const Variable variable = Pick(fits);
  Expr matrix = Read(variable);
  if (!sparse && random_->Percent(30)) {
    matrix = random_->Percent(50)
                 ? Literal(family) * matrix
                 : matrix - WithoutIndices().Number(family, variable.shape, depth - 1);
  }
  return transposed ? Transpose(matrix) : matrix;
}

Expr ExpressionMaker::Gather(const Expr& table, const Shape& order) const {
  const Expr anywhere = Cast(Type::kI64, Number(Family::kInteger, order, -1));
  return At(table, {anywhere % Length(table->shape[0])});
}

}  // namespace reprise::oracle
