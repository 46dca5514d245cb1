#include "server/compiler/check/arrays.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "server/compiler/check/arithmetic.h"
#include "server/compiler/ir/host_eval.h"

namespace reprise {
namespace {

Type Accumulator(Type type) {
  if (IsFloat(type)) return Type::kF64;
  return type == Type::kU64 ? type : Type::kI64;
}

Type ElementType(const Scope& scope, const Operand& array) {
  return array.expr ? array.type() : scope.program.symbols[array.matrix].type;
}

ExprPtr Times(const ExprPtr& a, const ExprPtr& b, Type type) {
  return Call("Multiply", type, {Cast(a, type), Cast(b, type)});
}

// Whether `array` is a stored array, or part of one, rather than something computed.
bool IsView(const Operand& array) {
  return array.expr->kind == Expr::kLoad &&
         std::ranges::all_of(array.expr->args, [](const ExprPtr& index) {
           return index->kind == Expr::kVariable || index->free.empty() ||
                  index->free.front() >= kMaxRank;
         });
}

// A product reads each element of an operand many times, so one that is computed is stored first.
ExprPtr Reused(const Operand& array) {
  if (IsView(array) || (!array.expr->free.empty() && array.expr->free.back() >= kMaxRank))
    return array.expr;
  return Make({.kind = Expr::kStored,
               .type = array.type(),
               .args = Axes(array.shape.size()),
               .source = array.expr,
               .shape = array.shape});
}

// The sum of term(value, column) over the entries in row `row` of a sparse matrix.
ExprPtr SumOverRow(Scope& scope, const Operand& matrix, const ExprPtr& row,
                   const std::function<ExprPtr(const ExprPtr&, const ExprPtr&)>& term) {
  std::vector<Symbol>& symbols = scope.program.symbols;
  if (matrix.transposed && symbols[matrix.matrix].transposed == kNone) {
    Symbol values = symbols[symbols[matrix.matrix].PartSymbol(Part::kValues)];
    values.name = symbols[matrix.matrix].name + ".T.data";
    values.role = Symbol::kTemporary;
    const int id = scope.Add(std::move(values));
    symbols[matrix.matrix].transposed = id;
  }
  const Symbol& symbol = symbols[matrix.matrix];
  const int offsets =
      symbol.PartSymbol(matrix.transposed ? Part::kTransposedOffsets : Part::kOffsets);
  const int columns =
      symbol.PartSymbol(matrix.transposed ? Part::kTransposedColumns : Part::kColumns);
  const int values = matrix.transposed ? symbol.transposed : symbol.PartSymbol(Part::kValues);
  const int k = scope.NewVariable();
  const Range entries = {k, Load(offsets, Type::kI64, {row}),
                         Load(offsets, Type::kI64, {Call("Add", Type::kI64, {row, Integer(1)})})};
  return Reduce(
      "Sum", {entries},
      term(Load(values, symbol.type, {Variable(k)}), Load(columns, Type::kI64, {Variable(k)})),
      offsets);
}

Operand Transposed(Operand array) {
  std::vector<ExprPtr> axes = Axes(array.shape.size());
  std::ranges::reverse(axes);
  std::ranges::reverse(array.shape);
  if (array.expr) array.expr = At(array.expr, axes);
  array.transposed = !array.transposed;
  return array;
}

// The element of `array` at fresh variables, which `ranges` receives.
ExprPtr Traverse(Scope& scope, const Operand& array, std::vector<Range>& ranges) {
  std::vector<ExprPtr> indices;
  for (int dim : array.shape) {
    ranges.push_back(Over(scope.NewVariable(), dim));
    indices.push_back(Variable(ranges.back().variable));
  }
  return At(array.expr, indices);
}

}  // namespace

Operand Whole(const Scope& scope, int id) {
  const Symbol& symbol = scope.program.symbols[id];
  if (symbol.role == Symbol::kParam || symbol.role == Symbol::kExtent)
    return {.expr = Leaf(Expr::kHost, symbol.type, id)};
  if (symbol.shape.empty())
    return {.expr = Leaf(Expr::kScalar, symbol.type, id), .strength = Strength::kScalar};
  if (symbol.sparse()) return {.shape = symbol.shape, .strength = Strength::kArray, .matrix = id};
  return {Load(id, symbol.type, Axes(symbol.shape.size())), symbol.shape, Strength::kArray};
}

absl::StatusOr<ExprPtr> CheckedIndex(Scope& scope, const Operand& array, size_t axis,
                                     const Operand& index) {
  if (IsFloat(index.type())) {
    return Invalid("the index ", Quoted(index.text), " is ", NameOf(index.type()),
                   "; use // or i64()");
  }
  if (index.type() == Type::kBool && !index.shape.empty()) {
    return Invalid("the mask ", Quoted(index.text),
                   " cannot select elements, since shapes are fixed; write `x if mask else 0`");
  }
  const int dim = array.shape[axis];
  ExprPtr position = Cast(index.expr, Type::kI64);
  const bool from_the_end = index.literal && index.literal->real < 0;
  const std::string shown =
      from_the_end ? absl::StrCat(static_cast<int64_t>(position->bits)) : "$0";
  if (from_the_end) {
    position = Call("Add", Type::kI64, {Leaf(Expr::kDim, Type::kI64, dim), position});
  } else if (IsHostInteger(position) && scope.IsPastTheEnd(position, dim)) {
    scope.Warn(absl::StrCat("the index ", Quoted(index.text), " is outside ", Quoted(array.text),
                            ", which is ", scope.Describe(array.shape), " and counts from 0"));
  }
  const std::string name = QuotedInSite(array.text);
  const int site = scope.NewSite(
      array.shape.size() == 1
          ? absl::StrCat("index ", shown, " is outside ", name, ", which has $1 elements")
          : absl::StrCat("index ", shown, " is outside axis ", axis, " of ", name,
                         ", which has length $1"));
  return Make({.kind = Expr::kIndex, .id = dim, .site = site, .args = {position}});
}

absl::StatusOr<Operand> ApplySubscript(Scope& scope, const Operand& array,
                                       const std::vector<Operand>& indices) {
  if (indices.size() > array.shape.size()) {
    return Invalid("too many indices: ", Quoted(array.text), " is ", scope.Describe(array.shape));
  }
  Operand result;
  std::vector<ExprPtr> at;
  ExprPtr in_range = Truth(true);
  for (const Operand& index : indices) {
    if (result.shape.empty()) result.shape = index.shape;
    if (!index.shape.empty()) {
      RETURN_IF_ERROR(scope.RequireEqual(result.shape, array.text, index.shape, index.text));
    }
    ASSIGN_OR_RETURN(const ExprPtr checked, CheckedIndex(scope, array, at.size(), index));
    if (IsView(array)) {
      at.push_back(checked);
      continue;
    }
    at.push_back(checked->args[0]);
    in_range =
        And(in_range, Call("InRange", Type::kBool,
                           {at.back(), Leaf(Expr::kDim, Type::kI64, checked->id)}, checked->site));
  }
  while (at.size() < array.shape.size()) {
    result.shape.push_back(array.shape[at.size()]);
    at.push_back(Variable(result.shape.size() - 1));
  }
  if (result.shape.size() > kMaxRank)
    return Invalid("the result has more than ", kMaxRank, " axes");
  result.strength = result.shape.empty() ? Strength::kScalar : Strength::kArray;
  result.expr = Select(in_range, At(array.expr, at), Constant(0.0, array.type()));
  return result;
}

absl::StatusOr<Operand> ApplyAttribute(const Scope& scope, const Operand& array,
                                       std::string_view attribute) {
  static const std::map<std::string_view, Part> kViews = {
      {"data", Part::kValues}, {"indptr", Part::kOffsets}, {"indices", Part::kColumns}};
  if (attribute == "T") return Transposed(array);
  if (array.expr || array.transposed || !kViews.contains(attribute)) {
    return Invalid(Quoted(array.text), " has no attribute ", Quoted(attribute),
                   "; arrays have T, and a sparse buffer also data, indices and indptr");
  }
  return Whole(scope, scope.program.symbols[array.matrix].PartSymbol(kViews.at(attribute)));
}

absl::StatusOr<Operand> ApplyProduct(Scope& scope, const Operand& a, const Operand& b) {
  for (const Operand* side : {&a, &b}) {
    if (side->shape.empty() || side->shape.size() > 2) {
      return Invalid("\"@\" needs vectors or matrices, but ", Quoted(side->text), " is ",
                     scope.Describe(side->shape));
    }
  }
  if (!a.expr && !b.expr)
    return Invalid("two sparse matrices cannot be multiplied; write A @ (B @ x)");
  if (!b.expr) {  // x @ B is (B.T @ x.T).T
    ASSIGN_OR_RETURN(const Operand product, ApplyProduct(scope, Transposed(b), Transposed(a)));
    return Transposed(product);
  }
  if (a.shape.size() == 1 && b.shape.size() == 1) return ApplyDot(scope, a, b);
  RETURN_IF_ERROR(scope.RequireEqual({a.shape.back()}, absl::StrCat("a row of ", a.text),
                                     {b.shape.front()}, b.text));
  Operand result{.shape = Shape(a.shape.begin(), a.shape.end() - 1), .strength = Strength::kArray};
  result.shape.insert(result.shape.end(), b.shape.begin() + 1, b.shape.end());
  Type type = Promote(ElementType(scope, a), a.strength, b.type(), b.strength);
  if (type == Type::kBool) type = Type::kI64;

  const ExprPtr right = a.shape.size() == 2 ? Reused(b) : b.expr;
  const auto term = [&](const ExprPtr& value, const ExprPtr& k) {
    return Times(value, At(right, {k, Variable(result.shape.size() - 1)}), Accumulator(type));
  };
  if (a.expr) {
    const ExprPtr k = Variable(scope.NewVariable());
    const ExprPtr left = b.shape.size() == 2 ? Reused(a) : a.expr;
    const ExprPtr value = a.shape.size() == 2 ? At(left, {Variable(0), k}) : At(left, {k});
    result.expr = Reduce("Sum", {Over(k->id, a.shape.back())}, term(value, k));
  } else {
    result.expr = SumOverRow(scope, a, Variable(0), term);
  }
  result.expr = Cast(result.expr, type);
  return result;
}

absl::StatusOr<Operand> ApplyDiagonal(Scope& scope, const Operand& matrix) {
  if (matrix.shape.size() != 2) {
    return Invalid("diag needs a matrix, but ", Quoted(matrix.text), " is ",
                   scope.Describe(matrix.shape));
  }
  Operand result{.shape = {matrix.shape[0]}, .strength = Strength::kArray};
  if (matrix.shape[0] != matrix.shape[1]) {
    const Dim rows = scope.program.dims[matrix.shape[0]];
    const Dim columns = scope.program.dims[matrix.shape[1]];
    result.shape = {scope.InternDim(Call("Minimum", Type::kI64, {rows.expr, columns.expr}),
                                    absl::StrCat("minimum(", rows.text, ", ", columns.text, ")"))};
  }
  const ExprPtr row = Variable(0);
  if (matrix.expr) {
    result.expr = At(matrix.expr, {row, row});
    return result;
  }
  const Type type = ElementType(scope, matrix);
  const auto term = [&](const ExprPtr& value, const ExprPtr& column) {
    return Cast(Select(Call("Equal", Type::kBool, {column, row}), value, Constant(0.0, type)),
                Accumulator(type));
  };
  result.expr = Cast(SumOverRow(scope, {.matrix = matrix.matrix}, row, term), type);
  return result;
}

ExprPtr ApplyReducer(Scope& scope, std::string_view name, std::vector<Range> ranges,
                     const ExprPtr& term) {
  if (name == "sum") return Reduce("Sum", std::move(ranges), Cast(term, Accumulator(term->type)));
  if (name == "min" || name == "max")
    return Reduce(name == "min" ? "Min" : "Max", std::move(ranges), term);
  return Call("Found", Type::kI64,
              {Reduce(name == "argmin" ? "ArgMin" : "ArgMax", std::move(ranges), term)},
              scope.NewSite(absl::StrCat(name, " of an empty range")));
}

absl::StatusOr<Operand> ApplyReduction(Scope& scope, std::string_view name, const Operand& array) {
  if (name.starts_with("arg") && array.shape.size() != 1) {
    return Invalid(name, " needs a vector or a generator, but ", Quoted(array.text), " is ",
                   scope.Describe(array.shape));
  }
  std::vector<Range> ranges;
  ExprPtr term = Traverse(scope, array, ranges);
  // Only the squares of an F64 can leave its range.
  if (name == "norm" && term->type == Type::kF64) {
    return Operand{.expr = ranges.empty() ? Call("Abs", Type::kF64, {term})
                                          : Reduce("Norm", std::move(ranges), term),
                   .strength = Strength::kScalar};
  }
  if (name == "norm") term = Call("Square", Type::kF64, {Cast(term, Type::kF64)});
  if (name == "sum") term = Cast(term, Accumulator(term->type));
  if (!ranges.empty())
    term = ApplyReducer(scope, name == "norm" ? "sum" : name, std::move(ranges), term);
  if (name == "norm") term = Call("Sqrt", Type::kF64, {term});
  return Operand{.expr = term, .strength = Strength::kScalar};
}

absl::StatusOr<Operand> ApplyDot(Scope& scope, const Operand& a, const Operand& b) {
  RETURN_IF_ERROR(scope.RequireEqual(a.shape, a.text, b.shape, b.text));
  const Type type = Accumulator(Promote(a.type(), a.strength, b.type(), b.strength));
  return ApplyReduction(scope, "sum", {Times(a.expr, b.expr, type), a.shape});
}

}  // namespace reprise
