#include <utility>
#include <vector>

#include "tests/oracle/build.h"

namespace reprise::oracle {

Statement Assign(const Expr& target, const Expr& value) {
  Require(value->shape.empty() || value->shape == target->shape, "shapes differ");
  Require(IsFloat(target->type) || !IsFloat(value->type), "a float needs a cast");
  return {.target = target, .value = value};
}

Statement Assign(const Expr& target, Op op, const Expr& value) {
  Statement statement = Assign(target, Binary(op, target, value));
  statement.compound = true;
  return statement;
}

Statement Prange(const Expr& index, const Range& range, std::vector<Statement> body) {
  return {
      .kind = Statement::Kind::kPrange, .index = index, .range = range, .body = std::move(body)};
}

Statement For(const Expr& index, const Range& range, std::vector<Statement> body) {
  return {.kind = Statement::Kind::kFor, .index = index, .range = range, .body = std::move(body)};
}

Statement If(const Expr& condition, std::vector<Statement> body, std::vector<Statement> otherwise) {
  return {.kind = Statement::Kind::kIf,
          .value = condition,
          .body = std::move(body),
          .otherwise = std::move(otherwise)};
}

}  // namespace reprise::oracle
