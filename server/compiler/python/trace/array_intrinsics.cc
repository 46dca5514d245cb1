// The functions of library/_core.pyi that are about numbers and arrays. None of them lets a wrong
// argument reach outside an array.
#include <algorithm>
#include <numeric>

#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/indexing.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/views.h"
#include "server/compiler/python/arrays/whole_arrays.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {
namespace {

Type TypeIn(const Object& object) { return std::get<DataType>(object.what).type; }
bool Holds(const Object& truth) { return ConstantOf(std::get<Scalar>(truth.what)).value() != 0; }

int SmallIn(Interpreter& in, const Object& number) {
  return std::clamp<int64_t>(
      in.t.Constant(IntegerOf(in.t, in.Definite(number), "an axis"), "an axis"), -1000, 1000);
}

std::vector<int> AxesIn(Interpreter& in, const Object& sequence) {
  std::vector<int> axes;
  for (const Object& axis : in.ItemsOf(sequence)) axes.push_back(SmallIn(in, axis));
  return axes;
}

Shape ShapeIn(Interpreter& in, const Object& sequence) {
  Shape shape;
  for (const Object& length : in.ItemsOf(sequence))
    shape.push_back(in.t.CheckedDim(IntegerOf(in.t, in.Definite(length), "a size")));
  return shape;
}

Object LengthsOf(Interpreter& in, const Shape& shape) {
  Objects lengths;
  for (int dim : shape) lengths.push_back(WeakObject(in.t.ArrayOf(in.t.LengthOf(dim))));
  return TupleObject(in.t, std::move(lengths));
}

Object ShapeOf(Interpreter& in, const Objects& args) {
  if (const Matrix* matrix = args.at(0).As<Matrix>())
    return LengthsOf(in, Shape(in.t.program.symbols[matrix->symbol].shape));
  const Selection* selection = args[0].As<Selection>();
  if (selection == nullptr)
    return LengthsOf(in, args[0].Is<Scalar>() ? Shape() : AsArray(in.t, args[0]).shape());
  Objects lengths = in.ItemsOf(LengthsOf(in, selection->values.shape()));
  const NdArray mask = {
      selection->mask.storage,
      ArrayIn(in.t, selection->mask.storage->symbol, selection->mask.storage->shape).view};
  std::vector<int> axes(mask.rank());
  std::iota(axes.begin(), axes.end(), 0);
  const auto first = lengths.begin() + selection->first;
  *lengths.erase(first, first + selection->count - 1) = WeakObject(
      Reduction(in.t, Reducer::kSum, AsType(in.t, {mask}, Type::kI64), axes).As<Scalar>()->value);
  return TupleObject(in.t, std::move(lengths));
}

// With a value that has its type.
Scalar TypedAs(Interpreter& in, const Object& object) {
  if (const Scalar* scalar = object.As<Scalar>()) return *scalar;
  if (const Matrix* matrix = object.As<Matrix>()) return {in.t.Whole(matrix->symbol)};
  if (object.Is<DataType>()) return {arrays::Constant(0.0, TypeIn(object))};
  return {(object.Is<Selection>() ? object.As<Selection>()->values : AsArray(in.t, object)).view};
}

Object CommonTypeOf(Interpreter& in, const Objects& args) {
  std::vector<Scalar> operands;
  for (const Object& operand : args) operands.push_back(TypedAs(in, operand));
  return {DataType{operands.size() == 1 && operands[0].huge ? operands[0].type()
                                                            : ResultType(operands)}};
}

Object ApplyFunction(Interpreter& in, const Objects& args, bool as_operator) {
  const auto traits = std::ranges::find(AllFunctions(), std::get<Text>(args.at(0).what).value,
                                        &FunctionTraits::name);
  if (traits == AllFunctions().end() || traits->arity + 1 != std::ssize(args))
    in.t.Refuse("the function takes another number of arguments");
  return Elementwise(in.t, traits->function, {args.begin() + 1, args.end()}, as_operator);
}

Object IsNan(Interpreter& in, const Objects& args) {
  return MapElements(in.t, {args.at(0)}, [](const std::vector<Scalar>& values, const ArrayPtr&) {
    return Scalar{
        arrays::Apply(Function::kNotEqual, Type::kBool, {values[0].value, values[0].value})};
  });
}

Object AsPython(Interpreter& in, const Objects& args) {
  const Scalar& scalar = std::get<Scalar>(args.at(0).what);
  if (scalar.huge && TypeIn(args.at(1)) == Type::kI64) return args[0];
  return WeakObject(in.t.Settled(
      Converted(in.t, {scalar.value, true, scalar.huge, scalar.when_weak, scalar.unrounded},
                TypeIn(args.at(1)))));
}

Object Full(Interpreter& in, const Objects& args) {
  const Shape shape = ShapeIn(in, args.at(0));
  if (const Scalar* scalar = args.at(2).As<Scalar>())
    return {Stored(in.t, in.t.Settled(Converted(in.t, *scalar, TypeIn(args[1]))), shape)};
  const NdArray array = NewArray(in.t, TypeIn(args[1]), shape);
  if (!args[2].Is<None>()) Store(in.t, array, args[2]);
  return {array};
}

Object BroadcastTo(Interpreter& in, const Objects& args) {
  const NdArray array = AsArray(in.t, args.at(0));
  const Shape wanted = ShapeIn(in, args.at(1));
  const Shape shape = CommonShape(in.t, wanted, array.shape());
  if (!std::ranges::equal(shape, wanted,
                          [&](int a, int b) { return in.t.Varies(a) || in.t.Agree(a, b); }))
    in.t.RefuseAs(Refusal::kOfSizes, "an array of ", in.t.ShapeText(array.shape()),
                  " cannot be broadcast to ", in.t.ShapeText(wanted));
  return {NdArray{array.storage, Broadcast(in.t, array, shape).view, true}};
}

Object ReduceOver(Interpreter& in, const Objects& args) {
  std::vector<int> axes = AxesIn(in, args.at(2));
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end()) in.t.Refuse("an axis is given twice");
  return Reduction(in.t, FindReducer(std::get<Text>(args[0].what).value).value(), args[1],
                   std::move(axes));
}

Object PartOfMatrix(Interpreter& in, const Objects& args) {
  const auto part = static_cast<Part>(std::clamp(SmallIn(in, args.at(1)), 0, kPartCount - 1));
  const int symbol = in.t.program.symbols[std::get<Matrix>(args[0].what).symbol].PartSymbol(part);
  Object array = ObjectIn(in.t, symbol);
  if (part != Part::kValues) std::get<NdArray>(array.what).read_only = true;
  return array;
}

Object SortColumns(Interpreter& in, const Objects& args) {
  std::vector<NdArray> columns;
  for (const Object& column : in.ItemsOf(args.at(1))) {
    if (columns.emplace_back(AsArray(in.t, column)).rank() != 1 ||
        in.t.Varies(columns.back().shape()))
      in.t.Refuse("a sort needs vectors");
  }
  Objects sorted;
  for (const NdArray& column : Sorted(in.t, in.library, columns, SmallIn(in, args[0])))
    sorted.push_back({column});
  return TupleObject(in.t, std::move(sorted));
}

NdArray Vector(Interpreter& in, const Object& object) {
  NdArray array = AsArray(in.t, object);
  if (array.rank() != 1 || in.t.Varies(array.shape())) in.t.Refuse("a vector is needed");
  return array;
}

constexpr Intrinsic kOfArrays[] = {
    {"shape", ShapeOf},
    {"bounds",
     [](Interpreter& in, const Objects& args) {
       return LengthsOf(in, in.t.scope.BoundsOf(AsArray(in.t, args.at(0)).shape()));
     }},
    {"result_type", CommonTypeOf},
    {"apply", [](Interpreter& in, const Objects& args) { return ApplyFunction(in, args, false); }},
    {"operate", [](Interpreter& in, const Objects& args) { return ApplyFunction(in, args, true); }},
    {"extreme",
     [](Interpreter& in, const Objects& args) {
       const Linear a = in.t.FormOf(IntegerOf(in.t, args.at(1), "it"));
       const Linear b = in.t.FormOf(IntegerOf(in.t, args.at(2), "it"));
       // Two sizes may come in either order without a compile.
       if (in.t.IsHost(a) && in.t.IsHost(b) && a != Linear() && b != Linear())
         return Elementwise(in.t, Holds(args[0]) ? Function::kMaximum : Function::kMinimum,
                            {args[1], args[2]}, true);
       return WeakObject(in.t.ArrayOf(Holds(args[0]) ? in.t.Greatest(a, b) : in.t.Least(a, b)));
     }},
    {"is_nan", IsNan},
    {"where", [](Interpreter& in,
                 const Objects& args) { return Where(in.t, args.at(0), args.at(1), args.at(2)); }},
    {"cast", [](Interpreter& in,
                const Objects& args) { return AsType(in.t, args.at(0), TypeIn(args.at(1))); }},
    {"as_python", AsPython},
    {"array",
     [](Interpreter& in, const Objects& args) {
       return Object{
           AsArray(in.t, args.at(0),
                   args.at(1).Is<None>() ? std::nullopt : std::optional(TypeIn(args[1])))};
     }},
    {"full", Full},
    {"counting",
     [](Interpreter& in, const Objects& args) {
       return Object{Counting(in.t, in.t.CheckedDim(IntegerOf(in.t, args.at(0), "a size")))};
     }},
    {"rearranged",
     [](Interpreter& in, const Objects& args) {
       return Object{Rearranged(in.t, AsArray(in.t, args.at(0)), AxesIn(in, args.at(1)),
                                std::max(0, SmallIn(in, args.at(2))))};
     }},
    {"broadcast", BroadcastTo},
    {"reshaped",
     [](Interpreter& in, const Objects& args) {
       return Object{
           Reshaped(in.t, AsArray(in.t, args.at(0)), ShapeIn(in, args.at(1)), Holds(args.at(2)))};
     }},
    {"rolled",
     [](Interpreter& in, const Objects& args) {
       return Object{Rolled(in.t, AsArray(in.t, args.at(0)), IntegerOf(in.t, args.at(1), "a shift"),
                            SmallIn(in, args.at(2)))};
     }},
    {"laid_out",
     [](Interpreter&, const Objects& args) {
       if (const NdArray* array = args.at(0).As<NdArray>())
         array->storage->in_c_order = Holds(args.at(1));
       return args[0];
     }},
    {"store_result",
     [](Interpreter& in, const Objects& args) {
       if (!args.at(0).Is<NdArray>())
         in.t.Refuse("`out` must be an array, not ", Describe(in.t, args[0]));
       StoreResult(in.t, *args[0].As<NdArray>(), args.at(1));
       return args[0];
     }},
    {"add_at",
     [](Interpreter& in, const Objects& args) {
       AddAt(in.t, AsArray(in.t, args.at(0)), in.AsIndex(args.at(1)), args.at(2));
       return Object{None()};
     }},
    {"reduce", ReduceOver},
    {"contract",
     [](Interpreter& in, const Objects& args) {
       return Contraction(in.t, AsArray(in.t, args.at(0)), AsArray(in.t, args.at(2)),
                          {AxesIn(in, args[1]), AxesIn(in, args.at(3))}, SmallIn(in, args.at(4)));
     }},
    {"running_sums",
     [](Interpreter& in, const Objects& args) {
       return Object{RunningSums(in.t, Vector(in, args.at(0)))};
     }},
    {"sort", SortColumns},
    {"matrix_part", PartOfMatrix},
    {"matrix_is_copied",
     [](Interpreter& in, const Objects& args) {
       in.copied_matrices.emplace(std::get<Matrix>(args.at(0).what).symbol, in.t.Place());
       return Object{None()};
     }},
    {"matrix_product",
     [](Interpreter& in, const Objects& args) {
       return Object{SparseProduct(in.t, std::get<Matrix>(args.at(0).what), Holds(args.at(1)),
                                   AsArray(in.t, args.at(2)))};
     }},
    {"matrix_diagonal",
     [](Interpreter& in, const Objects& args) {
       const Matrix matrix = std::get<Matrix>(args.at(0).what);
       const Shape shape = in.t.program.symbols[matrix.symbol].shape;
       return Object{SparseDiagonal(
           in.t, matrix,
           in.t.Agree(shape[0], shape[1])
               ? shape[0]
               : in.t.DimOf(in.t.Least(in.t.LengthOf(shape[0]), in.t.LengthOf(shape[1]))))};
     }},
};

}  // namespace

std::span<const Intrinsic> ArrayIntrinsics() { return kOfArrays; }

}  // namespace reprise::python
