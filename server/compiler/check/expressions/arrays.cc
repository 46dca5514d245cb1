#include "server/compiler/check/expressions/arrays.h"

#include <map>
#include <numeric>
#include <utility>

#include "server/compiler/check/expressions/conversions.h"

namespace reprise {
namespace {

struct CheckedIndex {
  ArrayPtr position;
  int site;
};

absl::StatusOr<CheckedIndex> CheckIndex(Scope& scope, const Operand& array, size_t axis,
                                        const Operand& index) {
  if (IsFloat(index.type())) {
    return Invalid("the index ", Quoted(index.text), " is ", NameOf(index.type()),
                   "; use // or i64()");
  }
  if (index.type() == Type::kBool && !index.shape().empty()) {
    return Invalid("the mask ", Quoted(index.text),
                   " cannot select elements, since shapes are fixed; write `x if mask else 0`");
  }
  const int dim = array.shape()[axis];
  ArrayPtr position = arrays::Cast(index.value, Type::kI64);
  std::string shown = "$0";
  if (index.literal && index.literal->real < 0) {
    shown = absl::StrCat(*IntegerIn(*position));
    position = arrays::Apply(Function::kAdd, Type::kI64, {arrays::Size(dim), position});
  } else if (const ExprPtr known = scope.HostInteger(position);
             known && scope.IsPastTheEnd(known, dim)) {
    scope.Warn(absl::StrCat("the index ", Quoted(index.text), " is outside ", Quoted(array.text),
                            ", which is ", scope.Describe(array.shape()), " and counts from 0"));
  }
  const std::string name = QuotedInSite(array.text);
  const int site = scope.NewSite(
      array.shape().size() == 1
          ? absl::StrCat("index ", shown, " is outside ", name, ", which has $1 elements")
          : absl::StrCat("index ", shown, " is outside axis ", axis, " of ", name,
                         ", which has length $1"));
  return CheckedIndex{position, site};
}

std::vector<int> Counting(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Operand Transposed(Operand array) {
  array.value = arrays::Transpose(array.value);
  return array;
}

}  // namespace

void RequireTranspose(Scope& scope, int matrix) {
  std::vector<Symbol>& symbols = scope.program.symbols;
  if (symbols[matrix].transposed != kNone) return;
  Symbol values = symbols[symbols[matrix].PartSymbol(Part::kValues)];
  values.name = symbols[matrix].name + ".T.data";
  values.role = Symbol::kTemporary;
  const int id = scope.Add(std::move(values));
  symbols[matrix].transposed = id;
}

Operand Whole(const Scope& scope, int symbol) {
  const ArrayPtr value = WholeOf(scope.program.symbols, symbol);
  return value->Is<op::Parameter>() ? Operand{value} : FirmOperand(value);
}

absl::StatusOr<Operand> ApplySubscript(Scope& scope, const Operand& array,
                                       const std::vector<Operand>& indices) {
  if (indices.size() > array.shape().size()) {
    return Invalid("too many indices: ", Quoted(array.text), " is ", scope.Describe(array.shape()));
  }
  Array result = {.op = {}, .type = array.type(), .operands = {array.value}};
  std::vector<int> sites;
  for (const Operand& index : indices) {
    if (result.shape.empty()) result.shape = index.shape();
    if (!index.shape().empty()) {
      RETURN_IF_ERROR(scope.RequireEqual(result.shape, array.text, index.shape(), index.text));
    }
    ASSIGN_OR_RETURN(const CheckedIndex checked, CheckIndex(scope, array, sites.size(), index));
    result.operands.push_back(checked.position);
    sites.push_back(checked.site);
  }
  const int rest = array.shape().size() - indices.size();
  if (result.shape.empty()) {
    op::View view;
    for (int site : sites) view.axes.push_back({.site = site});
    for (int axis = 0; axis < rest; ++axis) {
      view.axes.push_back({.along = axis});
      result.operands.push_back(arrays::Integer(0));
    }
    result.op = std::move(view);
  } else {
    result.op = op::Gather{std::move(sites)};
  }
  result.shape.insert(result.shape.end(), array.shape().end() - rest, array.shape().end());
  if (result.rank() > kMaxRank) return Invalid("the result has more than ", kMaxRank, " axes");
  return FirmOperand(arrays::Make(std::move(result)));
}

absl::StatusOr<Operand> ApplyAttribute(const Scope& scope, const Operand& array,
                                       std::string_view attribute) {
  static const std::map<std::string_view, Part> kViews = {
      {"data", Part::kValues}, {"indptr", Part::kOffsets}, {"indices", Part::kColumns}};
  if (attribute == "T") return Transposed(array);
  const auto* matrix = array.value->As<op::Matrix>();
  if (matrix == nullptr || matrix->transposed || !kViews.contains(attribute)) {
    return Invalid(Quoted(array.text), " has no attribute ", Quoted(attribute),
                   "; arrays have T, and a sparse buffer also data, indices and indptr");
  }
  return Whole(scope, scope.program.symbols[matrix->symbol].PartSymbol(kViews.at(attribute)));
}

absl::StatusOr<Operand> ApplyProduct(Scope& scope, const Operand& a, const Operand& b) {
  for (const Operand* side : {&a, &b}) {
    if (side->shape().empty() || side->shape().size() > 2) {
      return Invalid("\"@\" needs vectors or matrices, but ", Quoted(side->text), " is ",
                     scope.Describe(side->shape()));
    }
  }
  if (a.sparse() && b.sparse())
    return Invalid("two sparse matrices cannot be multiplied; write A @ (B @ x)");
  if (b.sparse()) {  // x @ B is (B.T @ x.T).T
    ASSIGN_OR_RETURN(const Operand product, ApplyProduct(scope, Transposed(b), Transposed(a)));
    return Transposed(product);
  }
  if (a.shape().size() == 1 && b.shape().size() == 1) return ApplyDot(scope, a, b);
  RETURN_IF_ERROR(scope.RequireEqual({a.shape().back()}, absl::StrCat("a row of ", a.text),
                                     {b.shape().front()}, b.text));
  if (const auto* matrix = a.value->As<op::Matrix>(); matrix != nullptr && matrix->transposed)
    RequireTranspose(scope, matrix->symbol);
  Shape shape(a.shape().begin(), a.shape().end() - 1);
  shape.insert(shape.end(), b.shape().begin() + 1, b.shape().end());
  const int summed = shape.size();
  op::Contract labels = {{summed}, {summed}};
  if (a.shape().size() == 2) labels.left.insert(labels.left.begin(), 0);
  if (b.shape().size() == 2) labels.right.push_back(summed - 1);
  const Type type = Promote(a.type(), a.strength, b.type(), b.strength);
  return FirmOperand(arrays::Make({std::move(labels),
                                   type == Type::kBool ? Type::kI64 : type,
                                   std::move(shape),
                                   {a.value, b.value}}));
}

absl::StatusOr<Operand> ApplyDot(Scope& scope, const Operand& a, const Operand& b) {
  RETURN_IF_ERROR(scope.RequireEqual(a.shape(), a.text, b.shape(), b.text));
  const std::vector<int> all = Counting(a.shape().size());
  const Type type = AccumulatorOf(Promote(a.type(), a.strength, b.type(), b.strength));
  if (all.empty()) {
    return FirmOperand(arrays::Apply(Function::kMultiply, type,
                                     {arrays::Cast(a.value, type), arrays::Cast(b.value, type)}));
  }
  return FirmOperand(arrays::Make({op::Contract{all, all}, type, {}, {a.value, b.value}}));
}

absl::StatusOr<Operand> ApplyDiagonal(Scope& scope, const Operand& matrix) {
  const Shape& shape = matrix.shape();
  if (shape.size() != 2)
    return Invalid("diag needs a matrix, but ", Quoted(matrix.text), " is ", scope.Describe(shape));
  int length = shape[0];
  if (shape[0] != shape[1]) {
    const Dim rows = scope.program.dims[shape[0]];
    const Dim columns = scope.program.dims[shape[1]];
    length = scope.InternDim(Call(Function::kMinimum, Type::kI64, {rows.expr, columns.expr}),
                             absl::StrCat("minimum(", rows.text, ", ", columns.text, ")"));
  }
  const auto* sparse = matrix.value->As<op::Matrix>();
  if (sparse == nullptr) return FirmOperand(arrays::Along(matrix.value, {0, 0}, {length}));
  return FirmOperand(arrays::Make(
      {op::Diagonal{}, matrix.type(), {length}, {WholeOf(scope.program.symbols, sparse->symbol)}}));
}

ArrayPtr TermFor(Reducer reducer, const ArrayPtr& term) {
  const bool accumulates = reducer == Reducer::kSum || reducer == Reducer::kProduct;
  return accumulates ? arrays::Cast(term, AccumulatorOf(term->type)) : term;
}

ArrayPtr ResultOf(Scope& scope, Reducer reducer, const ArrayPtr& result) {
  const ReducerTraits& traits = TraitsOf(reducer);
  if (!traits.gives_position) return result;
  return arrays::Apply(Function::kFound, Type::kI64, {result},
                       scope.NewSite(absl::StrCat(traits.spelling, " of an empty range")));
}

absl::StatusOr<Operand> ApplyReduction(Scope& scope, Reducer reducer, const Operand& array) {
  const int rank = array.shape().size();
  if (TraitsOf(reducer).gives_position && rank != 1) {
    return Invalid(TraitsOf(reducer).spelling, " needs a vector or a generator, but ",
                   Quoted(array.text), " is ", scope.Describe(array.shape()));
  }
  const auto reduce = [&](Reducer with, const ArrayPtr& term) {
    return rank == 0 ? term : arrays::Reduce(with, term, Counting(rank));
  };
  const auto of_f64 = [](Function function, const ArrayPtr& value) {
    return arrays::Apply(function, Type::kF64, {arrays::Cast(value, Type::kF64)});
  };
  // Only the squares of an F64 can leave its range.
  if (reducer == Reducer::kNorm && array.type() != Type::kF64) {
    return FirmOperand(
        of_f64(Function::kSqrt, reduce(Reducer::kSum, of_f64(Function::kSquare, array.value))));
  }
  if (reducer == Reducer::kNorm && rank == 0)
    return FirmOperand(of_f64(Function::kAbs, array.value));
  return FirmOperand(ResultOf(scope, reducer, reduce(reducer, TermFor(reducer, array.value))));
}

}  // namespace reprise
