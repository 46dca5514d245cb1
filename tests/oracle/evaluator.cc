#include "tests/oracle/evaluator.h"

#include <cmath>
#include <utility>

#include "tests/oracle/build.h"

namespace reprise::oracle {
namespace {

using Kind = Expression::Kind;

bool IsInvariantScalar(const Expression& e) { return e.shape.empty() && e.free_indices == 0; }

int64_t CheckIndex(const Expression& subscript, Value index, int64_t length) {
  if (subscript.literal && index < 0) index += length;
  if (index < 0 || index >= length) throw Fault("index out of range");
  return static_cast<int64_t>(index);
}

// Calls visit(row, column, value) for each stored entry of a sparse or dense matrix.
template <typename Visit>
void ForEachEntry(const Array& matrix, int64_t rows, int64_t columns, Visit visit) {
  const bool sparse = !matrix.row_offsets.empty();
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t begin = sparse ? matrix.row_offsets[row] : row * columns;
    const int64_t end = sparse ? matrix.row_offsets[row + 1] : begin + columns;
    for (int64_t at = begin; at < end; ++at) {
      visit(row, sparse ? matrix.columns[at] : at - begin, matrix.values[at]);
    }
  }
}

}  // namespace

Value Evaluator::Evaluate(const Expression& e, int64_t at) {
  const auto arg = [&](int i) { return Evaluate(*e.args[i], at); };
  switch (e.kind) {
    case Kind::kLiteral:
      return e.value;
    case Kind::kParameter:
      return state_.setting.Of(static_cast<Parameter>(e.id));
    case Kind::kIndexName:
      return indices_[e.id];
    case Kind::kIteration:
      return state_.iterations.back();
    case Kind::kConverged:
      return state_.converged.contains(e.name);
    case Kind::kRead:
      return state_.arrays[e.id].values[Locate(e, at)];
    case Kind::kUnary:
      return Apply(e.op, e.type, arg(0));
    case Kind::kBinary:
      return Apply(e.op, e.type, arg(0), arg(1));
    case Kind::kComparison:
      return Compare(e.op, *e.args[0], *e.args[1], at) &&
             (e.args.size() == 2 || Compare(e.second_op, *e.args[1], *e.args[2], at));
    case Kind::kLogical:
      return e.op == Op::kAnd ? arg(0) != 0 && arg(1) != 0 : arg(0) != 0 || arg(1) != 0;
    case Kind::kSelect:
      return Convert(arg(arg(0) != 0 ? 1 : 2), e.type);
    case Kind::kCast:
      return Convert(arg(0), e.type);
    case Kind::kReduction:
    case Kind::kGenerator:
      if (e.free_indices != 0) return Reduce(e);
      if (!reductions_.contains(&e)) reductions_.emplace(&e, Reduce(e));
      return reductions_.at(&e);
    case Kind::kProduct:
    case Kind::kDiagonal:
      return MatrixResult(e)[at];
  }
  throw std::logic_error("unknown kind of expression");
}

int64_t Evaluator::Locate(const Expression& read, int64_t at) {
  int64_t place = 0;
  for (size_t axis = 0; axis < read.axes.size(); ++axis) {
    const int64_t length = state_.setting.Length(read.axes[axis]);
    place *= length;
    if (axis < read.args.size())
      place += CheckIndex(*read.args[axis], Evaluate(*read.args[axis], at), length);
  }
  return read.args.size() < read.axes.size() ? place + at : place;
}

void Evaluator::CheckUnneeded(const Expression& e) {
  try {
    if (IsInvariantScalar(e)) {
      Evaluate(e);
    } else if (e.kind == Kind::kProduct) {
      MatrixResult(e);
    } else if (e.kind == Kind::kSelect || e.kind == Kind::kLogical) {
      CheckUnneeded(*e.args[0]);
      if (!IsInvariantScalar(*e.args[0])) return;
      const bool holds = Evaluate(*e.args[0]) != 0;
      if (e.kind == Kind::kSelect) return CheckUnneeded(*e.args[holds ? 1 : 2]);
      if (holds == (e.op == Op::kAnd)) CheckUnneeded(*e.args[1]);
    } else {
      for (size_t i = 0; i < e.args.size(); ++i) {
        CheckUnneeded(*e.args[i]);
        if (e.kind == Kind::kRead && IsInvariantScalar(*e.args[i])) {
          CheckIndex(*e.args[i], Evaluate(*e.args[i]), state_.setting.Length(e.axes[i]));
        }
      }
    }
  } catch (const Fault& fault) {
    throw Unsuitable(fault.what());
  }
}

bool Evaluator::Compare(Op op, const Expression& a, const Expression& b, int64_t at) {
  Value left = Evaluate(a, at), right = Evaluate(b, at);
  if (IsFloat(a.type) || IsFloat(b.type)) {
    const Type type = Promote(a, b);
    left = Convert(left, type);
    right = Convert(right, type);
  }
  met_non_finite_ |= !std::isfinite(left) || !std::isfinite(right);
  return Holds(op, left, right);
}

Value Evaluator::Reduce(const Expression& e) {
  Reducer reducer(e.op, e.type);
  if (e.kind == Kind::kGenerator) {
    const auto bound = [&](int i) { return static_cast<int64_t>(Evaluate(*e.args[i])); };
    const int64_t start = bound(0), stop = bound(1), step = bound(2);
    if (step == 0) throw Fault("a range with step 0");
    const int64_t outer = indices_[e.id];
    for (int64_t i = start; step > 0 ? i < stop : i > stop; i += step) {
      Bind(e.id, i);
      reducer.Add(Evaluate(*e.args[3]), i);
    }
    Bind(e.id, outer);
    return Finish(reducer);
  }
  const Expression& first = *e.args.front();
  const Expression& last = *e.args.back();
  const int64_t elements = state_.setting.Elements(first.shape);
  if (elements == 0) {
    CheckUnneeded(first);
    CheckUnneeded(last);
  }
  for (int64_t at = 0; at < elements; ++at) {
    if (e.op == Op::kDot || e.op == Op::kNorm) {
      reducer.AddProduct(Promote(first, last), Evaluate(first, at), Evaluate(last, at));
    } else {
      reducer.Add(Evaluate(first, at), at);
    }
  }
  return e.op == Op::kNorm ? Apply(Op::kSqrt, e.type, Finish(reducer)) : Finish(reducer);
}

Value Evaluator::Finish(const Reducer& reducer) const {
  if (!rounded_ && !reducer.Exact()) throw Unsuitable("a sum depends on its order");
  return reducer.Result();
}

const std::vector<Value>& Evaluator::MatrixResult(const Expression& e) {
  if (auto known = matrix_results_.find(&e); known != matrix_results_.end()) return known->second;
  const Setting& setting = state_.setting;
  std::vector<Value> vector;
  if (e.kind == Kind::kProduct) {
    vector.resize(setting.Elements(e.args[1]->shape));
    if (vector.empty()) CheckUnneeded(*e.args[1]);
    for (int64_t at = 0; at < std::ssize(vector); ++at) {
      vector[at] = Evaluate(*e.args[1], at);
    }
  }
  const Type accumulator = IsFloat(e.type) ? Type::kF64 : Type::kI64;
  std::vector<Reducer> sums(setting.Elements(e.shape), Reducer(Op::kSum, accumulator));
  const Expression& matrix = *e.args[0];
  ForEachEntry(state_.arrays[matrix.id], setting.Length(matrix.axes[0]),
               setting.Length(matrix.axes[1]), [&](int64_t row, int64_t column, Value value) {
                 if (e.transposed) std::swap(row, column);
                 if (e.kind == Kind::kProduct && !std::isfinite(vector[column])) {
                   sums[row].Add(value * vector[column]);  // The same in any order.
                 } else if (e.kind == Kind::kProduct) {
                   sums[row].AddProduct(e.type, value, vector[column]);
                 } else if (row == column) {
                   sums[row].Add(value);
                 }
               });
  std::vector<Value> result;
  result.reserve(sums.size());
  for (const Reducer& sum : sums) result.push_back(Convert(Finish(sum), e.type));
  return matrix_results_.emplace(&e, std::move(result)).first->second;
}

}  // namespace reprise::oracle
