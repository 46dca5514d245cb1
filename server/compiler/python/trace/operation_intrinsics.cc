// The functions of library/_core.pyi that lead to the operations of server/ops.
#include <algorithm>
#include <utility>

#include "server/compiler/check/declarations.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {
namespace {

const std::string& NameIn(const Object& object) { return std::get<Text>(object.what).value; }

Object ReachOfRoutine(Interpreter& in, const Objects& args) {
  const auto [size, batch] = in.library.ReachOf(NameIn(args.at(0)));
  return TupleObject(in.t, {IntegerObject(size), IntegerObject(batch)});
}

Object CallRoutine(Interpreter& in, const Objects& args) {
  LibraryCall call = {.place = in.t.Place(), .needs_scratch = true};
  std::vector<Symbol> arrays;
  for (const Object& object : in.ItemsOf(args.at(1))) {
    const NdArray& array = std::get<NdArray>(object.what);
    const Symbol& symbol = arrays.emplace_back(in.t.program.symbols[array.storage->symbol]);
    if (!array.view->Is<op::Contents>() || !IsPrivate(symbol) || !array.storage->sharers.empty())
      in.t.Refuse("a routine needs arrays of its own");
    call.writes.push_back(array.storage->symbol);
    AfterWriting(in.t, array);
  }
  call.callee = in.library.Routine(NameIn(args[0]), arrays);
  if (!call.callee) in.t.Refuse("there is no such routine");
  in.t.Add({.kind = Item::kCall, .call = std::make_shared<const LibraryCall>(std::move(call))});
  return {None()};
}

// Gives its name.
Object AskForSetUp(Interpreter& in, const Objects& args) {
  Program& program = in.t.program;
  const Object& matrix = HalvesOf(args.at(1)) != nullptr ? HalvesOf(args[1])->at(0) : args[1];
  SetUp set_up = {"", in.library.SetUpNamed(NameIn(args[0])), std::get<Matrix>(matrix.what).symbol,
                  IsTruth(in.TruthOf(args.at(2)), true)};
  if (!set_up.callee || program.symbols[set_up.matrix].set_up)
    in.t.Refuse("there is no such set-up");
  std::string more = set_up.transposed ? ".T" : "";
  if (!args.at(3).Is<None>()) {
    const NdArray* array = args[3].As<NdArray>();
    set_up.dense = array != nullptr ? array->storage->symbol : kNone;
    if (array == nullptr || !array->view->Is<op::Contents>() ||
        program.symbols[set_up.dense].role != Symbol::kBuffer)
      in.t.Refuse(
          "the set-up runs before the replay, so near_null_space must be a whole real array that "
          "is passed in");
    absl::StrAppend(&more, ", ", program.symbols[set_up.dense].name);
  }
  set_up.name = absl::StrCat(NameIn(args[0]), "(", program.symbols[set_up.matrix].name, more, ")");
  if (std::ranges::count(program.set_ups, set_up.name, &SetUp::name) == 0)
    program.set_ups.push_back(set_up);
  return {Text{set_up.name}};
}

Object NumberOfSetUp(Interpreter& in, const Objects& args) {
  const std::string& name = NameIn(args.at(0));
  Tracer& t = in.t;
  if (!t.program.inputs.contains(name)) {
    const int id = t.program.inputs[name] = t.scope.Add({.name = name,
                                                         .role = Symbol::kExtent,
                                                         .type = Type::kI64,
                                                         .hidden = true,
                                                         .extent = true,
                                                         .set_up = true});
    const auto known = t.set_up_numbers.find(name);
    t.values.resize(t.program.symbols.size());
    t.values[id] = known != t.set_up_numbers.end()
                       ? known->second
                       : t.Constant(IntegerOf(t, args.at(1), "it"), "it");
  }
  return WeakObject(t.Whole(t.program.inputs.at(name)));
}

Object ArrayOfSetUp(Interpreter& in, const Objects& args) {
  const std::string& name = NameIn(args.at(0));
  Tracer& t = in.t;
  if (!t.program.inputs.contains(name)) {
    const DataType& type = std::get<DataType>(args.at(1).what);
    Shape shape;
    for (const Object& length : in.ItemsOf(args.at(2)))
      shape.push_back(t.CheckedDim(IntegerOf(t, length, "a size")));
    const int id = t.program.inputs[name] = t.scope.Add({.name = name,
                                                         .role = Symbol::kBuffer,
                                                         .type = type.type,
                                                         .shape = shape,
                                                         .complex = type.complex,
                                                         .required = true,
                                                         .set_up = true});
    if (!IsTruth(in.TruthOf(args.at(3)), true)) {
      AddAxisOfParts(t.scope, id);
    } else {
      AddParts(t.scope, id);
      t.values.resize(t.program.symbols.size());
      const auto known = t.set_up_numbers.find(name + ".nnz");
      t.values[t.program.symbols[id].nonzeros] =
          known != t.set_up_numbers.end() ? known->second : kMaxItems;
    }
  }
  return in.OfSymbol(t.program.inputs.at(name));
}

constexpr Intrinsic kOfOperations[] = {{"reach", ReachOfRoutine},
                                       {"routine", CallRoutine},
                                       {"set_up", AskForSetUp},
                                       {"set_up_number", NumberOfSetUp},
                                       {"set_up_array", ArrayOfSetUp}};

}  // namespace

std::span<const Intrinsic> OperationIntrinsics() { return kOfOperations; }

}  // namespace reprise::python
