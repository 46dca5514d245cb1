#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "tests/oracle/evaluator.h"

namespace reprise::oracle {

std::vector<Value> Evaluator::All(const Expression& e) {
  std::vector<Value> values(state_.Elements(e));
  if (values.empty()) CheckUnneeded(e);
  for (int64_t at = 0; at < std::ssize(values); ++at) values[at] = Evaluate(e, at);
  return values;
}

// As in NumPy, every element is computed even if one is needed. So a program is only suitable if it
// does not matter which the daemon computes.
const std::vector<Value>& Evaluator::Remembered(const Expression& e) {
  const auto known = computed_.find(&e);
  if (known != computed_.end() && (e.free_indices == 0 || known->second.moment == moment_)) {
    return known->second.values;
  }
  std::vector<Value> values = e.kind == Expression::Kind::kProduct    ? Multiply(e)
                              : e.kind == Expression::Kind::kDiagonal ? TakeDiagonal(e)
                                                                      : All(e);
  return (computed_[&e] = {moment_, std::move(values)}).values;
}

template <typename Visit>
void Evaluator::ForEachEntry(const Expression& matrix, Visit visit) {
  if (!matrix.sparse) {
    const int64_t columns = state_.setting.Length(matrix.shape.back());
    const std::vector<Value> values = All(matrix);
    for (int64_t at = 0; at < std::ssize(values); ++at)
      visit(at / columns, at % columns, values[at]);
    return;
  }
  bool transposed = false;
  const Expression* read = &matrix;
  for (; read->kind == Expression::Kind::kTranspose; read = read->args[0].get())
    transposed = !transposed;
  const Array& stored = state_.arrays[read->id];
  for (int64_t row = 0; row + 1 < std::ssize(stored.row_offsets); ++row) {
    for (int64_t at = stored.row_offsets[row]; at < stored.row_offsets[row + 1]; ++at) {
      const int64_t column = stored.columns[at];
      visit(transposed ? column : row, transposed ? row : column, Load(read->id, at));
    }
  }
}

std::vector<Value> Evaluator::Multiply(const Expression& e) {
  const Expression &left = *e.args[0], &right = *e.args[1];
  const Setting& setting = state_.setting;
  const int64_t rows = left.shape.size() == 2 ? setting.Length(left.shape[0]) : 1;
  const int64_t inner = setting.Length(right.shape[0]);
  const int64_t columns = right.shape.size() == 2 ? setting.Length(right.shape[1]) : 1;

  std::vector<Reducer> sums(rows * columns, Reducer(Op::kSum, SumType(e.type)));
  const auto add = [&](int64_t row, int64_t column, Value a, Value b) {
    Reducer& sum = sums[row * columns + column];
    if (std::isfinite(a) && std::isfinite(b)) return sum.AddProduct(e.type, a, b);
    sum.Add(a * b);  // The same in any order.
  };
  const std::vector<Value> dense = All(right.sparse ? left : right);
  if (right.sparse) {
    ForEachEntry(right, [&](int64_t k, int64_t column, Value b) {
      for (int64_t row = 0; row < rows; ++row) add(row, column, dense[row * inner + k], b);
    });
  } else {
    ForEachEntry(left, [&](int64_t row, int64_t k, Value a) {
      for (int64_t column = 0; column < columns; ++column)
        add(row, column, a, dense[k * columns + column]);
    });
  }
  std::vector<Value> result;
  result.reserve(sums.size());
  for (const Reducer& sum : sums) result.push_back(Convert(Finish(sum), e.type));
  return result;
}

// A sparse row may hold its diagonal several times.
std::vector<Value> Evaluator::TakeDiagonal(const Expression& e) {
  std::vector<Reducer> sums(state_.Elements(e), Reducer(Op::kSum, SumType(e.type)));
  ForEachEntry(*e.args[0], [&](int64_t row, int64_t column, Value value) {
    if (row == column) sums[row].Add(value);
  });
  std::vector<Value> result;
  result.reserve(sums.size());
  for (const Reducer& sum : sums) result.push_back(Convert(Finish(sum), e.type));
  return result;
}

}  // namespace reprise::oracle
