#include "server/compiler/python/arrays/whole_arrays.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "server/compiler/check/expressions/arrays.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/selections.h"
#include "server/compiler/python/arrays/views.h"

namespace reprise::python {
namespace {

ArrayPtr IdentityOf(Reducer reducer, Type type) {
  if (reducer != Reducer::kMin && reducer != Reducer::kMax)
    return arrays::Constant(reducer == Reducer::kProduct ? 1.0 : 0.0, type);
  const bool highest = reducer == Reducer::kMin;
  if (IsFloat(type)) return arrays::Constant(highest ? HUGE_VAL : -HUGE_VAL, type);
  const uint64_t most =
      type == Type::kBool ? 1 : ~uint64_t{0} >> (64 - 8 * SizeOf(type) + IsSigned(type));
  return highest ? arrays::Constant(most, type)
                 : arrays::Constant(IsSigned(type) ? -static_cast<int64_t>(most) - 1 : 0, type);
}

}  // namespace

Object Reduction(Tracer& t, Reducer reducer, const Object& operand, std::vector<int> axes) {
  const Selection* selection = operand.As<Selection>();
  ArrayPtr terms = Read(t, selection != nullptr ? selection->values : AsArray(t, operand));
  const Type type = terms->type;
  const bool position = TraitsOf(reducer).gives_position;
  if (selection != nullptr && !axes.empty() && axes[0] > selection->first) {
    for (int& axis : axes) axis += selection->count - 1;
    return {SelectedLike(t, *selection,
                         AsArray(t, Reduction(t, reducer, {selection->values}, std::move(axes))))};
  }
  if (selection != nullptr) {
    const auto selected = std::ranges::find(axes, selection->first);
    if (position || selected == axes.end())
      t.Refuse(
          "a reduction of x[mask] must be over the selected axis, and cannot give a position; "
          "reduce np.where(mask, x, other)");
    for (auto later = selected + 1; later != axes.end(); ++later) *later += selection->count - 1;
    for (int k = 1; k < selection->count; ++k) axes.push_back(selection->first + k);
    std::ranges::sort(axes);
    terms = arrays::Select(Read(t, selection->mask), terms, IdentityOf(reducer, type));
  }
  if (!axes.empty() && (axes[0] < 0 || axes.back() >= terms->rank()))
    t.Refuse("the axis is outside the array");
  if (axes.empty()) return Result(t, terms);
  const ArrayPtr reduced = arrays::Reduce(reducer, TermFor(reducer, terms), std::move(axes));
  if (position)
    return Result(t, arrays::Apply(Function::kFound, Type::kI64, {reduced},
                                   t.NewSite("an empty array has no least or greatest element")));
  return Result(t, arrays::Cast(reduced, type));
}

Object Contraction(Tracer& t, const NdArray& a, const NdArray& b, const op::Contract& labels,
                   int rank) {
  if (rank > kMaxAxes) t.Refuse("an array has more axes than the limit of ", kMaxAxes);
  std::map<int, int> dims;  // by label
  const auto each = {std::pair(&a, &labels.left), std::pair(&b, &labels.right)};
  for (const auto& [array, own] : each) {
    for (int axis = 0; axis < array->rank(); ++axis) {
      int& dim = dims.emplace(own->at(axis), array->shape()[axis]).first->second;
      dim = t.CommonDim(dim, array->shape()[axis], (*own)[axis] < rank);
      if (dim == kNone)
        t.RefuseAs(Refusal::kOfSizes, "shape mismatch: arrays of ", t.ShapeText(a.shape()), " and ",
                   t.ShapeText(b.shape()), " do not suit this product");
    }
  }
  std::vector<ArrayPtr> operands;
  for (const auto& [array, own] : each) {
    Shape shape;
    for (int label : *own) shape.push_back(dims.at(label));
    operands.push_back(shape.empty() ? ElementOf(t, *array).value
                                     : Read(t, Broadcast(t, *array, shape)));
  }
  Shape shape;
  for (int label = 0; label < rank; ++label) shape.push_back(dims.at(label));
  const Type type = Promote(a.type(), b.type());
  const ArrayPtr product = arrays::Make(
      {labels, type == Type::kBool ? Type::kI64 : type, std::move(shape), std::move(operands)});
  return Result(t, Converted(t, {product}, type));
}

NdArray SparseProduct(Tracer& t, Matrix matrix, bool transposed, const NdArray& dense) {
  ArrayPtr rows = t.Whole(matrix.symbol);
  if (transposed) {
    RequireTranspose(t.scope, matrix.symbol);
    rows = arrays::Transpose(rows);
  }
  if (dense.rank() < 1 || dense.rank() > 2 || !t.Agree(rows->shape[1], dense.shape()[0]))
    t.RefuseAs(Refusal::kOfSizes, "shape mismatch: a sparse matrix of ", t.ShapeText(rows->shape),
               " cannot multiply an array of ", t.ShapeText(dense.shape()));
  Shape shape = dense.shape();
  shape[0] = rows->shape[0];
  const op::Contract labels = {{0, dense.rank()},
                               dense.rank() == 1 ? std::vector{1} : std::vector{2, 1}};
  const Type type = Promote(rows->type, dense.type());
  return Stored(t, Converted(t,
                             {arrays::Make({labels,
                                            type == Type::kBool ? Type::kI64 : type,
                                            std::move(shape),
                                            {rows, Read(t, dense)}})},
                             type));
}

NdArray SparseDiagonal(Tracer& t, Matrix matrix, int length) {
  const ArrayPtr rows = t.Whole(matrix.symbol);
  return Stored(t, arrays::Make({op::Diagonal{}, rows->type, {length}, {rows}}));
}

NdArray Counting(Tracer& t, int dim) {
  const int variable = t.scope.NewVariable();
  return Stored(
      t, arrays::Make({op::Tabulate{{variable}}, Type::kI64, {dim}, {arrays::Local(variable)}}));
}

NdArray Rolled(Tracer& t, const NdArray& array, const ArrayPtr& shift, int axis) {
  const Linear length = t.LengthOf(array.shape().at(axis));
  const ArrayPtr size = t.ArrayOf(length);
  const auto apply = [](Function function, Type type, const ArrayPtr& a, const ArrayPtr& b) {
    return arrays::Apply(function, type, {a, b});
  };
  // The shortest way round leaves the fewest elements at the edge.
  const std::optional<int64_t> literal = IntegerIn(*shift);
  const bool short_way = literal && std::in_range<int32_t>(*literal) &&
                         t.Proves({.constant = std::abs(*literal)}, length);
  ArrayPtr by = shift;
  if (!short_way) {
    const Object rest = Elementwise(
        t, Function::kModulo,
        {WeakObject(shift), WeakObject(t.ArrayOf(t.Greatest(length, {.constant = 1})))}, true);
    by = rest.As<Scalar>()->value;
    const ArrayPtr back = apply(Function::kSubtract, Type::kI64, by, size);
    by = t.Settled(
        arrays::Select(apply(Function::kGreater, Type::kBool,
                             apply(Function::kAdd, Type::kI64, by, back), arrays::Integer(0)),
                       back, by));
  }
  op::Tabulate each;
  std::vector<ArrayPtr> operands = {Read(t, array)};
  for (int k = 0; k < array.rank(); ++k)
    operands.push_back(arrays::Local(each.variables.emplace_back(t.scope.NewVariable())));
  ArrayPtr& position = operands[axis + 1];
  const ArrayPtr moved = position = apply(Function::kSubtract, Type::kI64, position, by);
  if (!short_way || *literal > 0) {
    position = arrays::Select(apply(Function::kLess, Type::kBool, moved, arrays::Integer(0)),
                              apply(Function::kAdd, Type::kI64, moved, size), position);
  }
  if (!short_way || *literal < 0) {
    position = arrays::Select(apply(Function::kGreaterEqual, Type::kBool, moved, size),
                              apply(Function::kSubtract, Type::kI64, moved, size), position);
  }
  const ArrayPtr element = arrays::Make(
      {op::View{std::vector<op::View::Axis>(array.rank())}, array.type(), {}, std::move(operands)});
  return Stored(t, arrays::Make({std::move(each), array.type(), array.shape(), {element}}));
}

NdArray RunningSums(Tracer& t, const NdArray& vector) {
  const ArrayPtr terms = Stored(t, Read(t, vector)).view;
  NdArray sums = NewArray(t, vector.type(), vector.shape());
  t.Add({.statement = {Scan{sums.view, terms, {Reducer::kSum, AccumulatorOf(vector.type())}}, ""}});
  return sums;
}

std::vector<NdArray> Sorted(Tracer& t, ProgramLibrary& library, const std::vector<NdArray>& columns,
                            int keys) {
  // The operation finds its arrays by name.
  v1::Node node;
  std::vector<NdArray> sorted;
  for (const NdArray& column : columns) {
    const int symbol = sorted.emplace_back(Stored(t, Read(t, column))).storage->symbol;
    const std::string name = t.scope.NameAfresh(symbol, "sorted");
    std::ssize(sorted) <= keys ? node.mutable_sort()->add_keys()->set_buffer(name)
                               : node.mutable_sort()->add_values(name);
  }
  t.Here();
  absl::StatusOr<LibraryCall> call = library.CheckCall(t.scope, node);
  if (!call.ok()) t.Refuse(call.status().message());
  t.Add({.kind = Item::kCall, .call = std::make_shared<const LibraryCall>(*std::move(call))});
  return sorted;
}

}  // namespace reprise::python
