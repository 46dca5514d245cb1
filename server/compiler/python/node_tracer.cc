#include "server/compiler/python/node_tracer.h"

#include <optional>
#include <set>

#include "server/compiler/check/declarations.h"
#include "server/compiler/check/statements.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/indexing.h"
#include "server/compiler/python/arrays/memory.h"

namespace reprise::python {
namespace {

constexpr char kVaryingTemporary[] =
    "the size of a temporary must be known before a replay; assign to a slice of a buffer";

class NodeTracer {
 public:
  NodeTracer(Interpreter& interpreter, const ParsedModules& modules, const ParsedModule& statement)
      : in_(interpreter),
        t_(interpreter.t),
        frame_(
            std::make_shared<Frame>(Frame{{}, interpreter.Import("_nodes"), &statement, "node"})) {
    for (const auto& [name, module] : modules) in_.Import(name);
    in_.SealModules();
    const Tree& tree = statement.tree[0];
    for (size_t k = 1; tree.kind == Tree::kAssign && k < tree.children.size(); ++k)
      NoteTargets(tree[k]);
    if (tree.kind == Tree::kAugmented) RefuseIndexNames(tree[0]);
    VisitTree(tree, [&](const Tree& part) {
      if (part.kind != Tree::kName || frame_->names.contains(part.text) || targets_.contains(&part))
        return;
      if (const std::optional<Object> value = Find(part.text, modules))
        frame_->names[part.source] = std::make_shared<Slot>(*value, 0, part.source);
    });
  }

  void Run(const Tree& statement) {
    if (statement.kind == Tree::kCall) return void(in_.EvaluateIn(frame_, statement));
    if (statement.kind == Tree::kAugmented)
      return Assign(statement[0],
                    in_.Binary(statement.text, Value(statement[0]), Value(statement[1])));
    if (statement.kind != Tree::kAssign)
      t_.Refuse("a node has assignments and calls; put anything else in a function");
    const Object value = Copied(Value(statement[0]));
    for (size_t k = 1; k < statement.children.size(); ++k) Assign(statement[k], value);
  }

 private:
  Object Value(const Tree& expression) { return in_.EvaluateIn(frame_, expression); }

  template <typename T>
  T Must(absl::StatusOr<T> result) const {
    if (!result.ok()) t_.Refuse(result.status().message());
    return *std::move(result);
  }

  // In the array language, such a name would run over its axis.
  void RefuseIndexNames(const Tree& target) const {
    if (target.kind != Tree::kSubscript) return;
    for (const Tree& index : target[1].kind == Tree::kTuple ? std::span(target[1].children)
                                                            : std::span(&target[1], 1)) {
      if (index.kind == Tree::kName && index.text != "None" && t_.scope.IsNewName(index.text))
        t_.Refuse("the index name ", Quoted(index.text),
                  " cannot be used beside NumPy's expressions or a source's names; write the "
                  "statement on whole arrays, or on slices");
    }
  }

  void NoteTargets(const Tree& target) {
    RefuseIndexNames(target);
    targets_.insert(&target);
    for (size_t k = 0; target.kind == Tree::kTuple && k < target.children.size(); ++k)
      NoteTargets(target[k]);
  }

  std::optional<Object> Find(const std::string& name, const ParsedModules& modules) {
    if (const std::optional<int> id = t_.scope.Find(name)) {
      const Symbol symbol = t_.program.symbols[*id];
      t_.scope.unread.erase(*id);
      if (symbol.role == Symbol::kParam || symbol.role == Symbol::kExtent)
        return WeakObject(t_.Whole(*id));
      if (symbol.role == Symbol::kTemporary && !t_.scope.IsAssigned(*id))
        t_.Refuse(Quoted(name), " may be read before it is assigned");
      const Object array = in_.OfSymbol(*id);
      return std::ssize(symbol.shape) == symbol.complex && symbol.role == Symbol::kTemporary
                 ? in_.Subscripted(array, TupleObject(t_, {}))
                 : array;
    }
    if (name == "iteration" && t_.scope.iteration != kNone)
      return WeakObject(t_.Pin(t_.Whole(t_.scope.iteration)));
    std::optional<Object> found;
    for (const auto& [source, module] : modules) {
      const FramePtr frame = in_.Import(source);
      const auto slot = frame->names.find(name);
      if (slot == frame->names.end()) continue;
      if (found && !AreIdentical(*found, slot->second->value))
        t_.Refuse("several sources have ", Quoted(name), "; write ", source, ".", name);
      found = slot->second->value;
    }
    return !found && modules.contains(name) ? Object{Module{name}} : found;
  }

  // So that no assignment changes what a later one of the statement stores.
  Object Copied(const Object& value) {
    if (const NdArray* array = value.As<NdArray>()) return AsType(t_, value, array->type());
    if (Tagged(value, Tuple::kPlain) == nullptr && HalvesOf(value) == nullptr) return value;
    Objects items = *value.As<Tuple>()->items;
    for (Object& item : items) item = Copied(item);
    return TupleObject(t_, std::move(items), value.As<Tuple>()->tag);
  }

  // To a name that is complex, or that a complex value makes so.
  void AssignComplex(const std::string& name, const Object& value) {
    const NdArray real = AsArray(t_, HalvesOf(value) != nullptr ? HalvesOf(value)->at(0) : value);
    std::optional<int> id = t_.scope.Find(name);
    if (!id || t_.program.symbols[*id].role == Symbol::kTemporary) {
      if (t_.Varies(real.shape()) && !id) t_.Refuse(kVaryingTemporary);
      const bool weak =
          id && (HalvesOf(value) != nullptr ? KindOf(value) == "complex"
                                            : KindOf(value) != "scalar" && value.Is<Scalar>());
      const Type own = weak ? Type::kF32 : Promote(real.type(), Type::kF32);
      Type& widest = t_.scope.temporary_types.emplace(name + ".imag", own).first->second;
      widest = Wider(widest, own);
      if (!id) {
        id = Must(t_.scope.Declare(
            {.name = name, .type = widest, .shape = real.shape(), .complex = true}));
        AddAxisOfParts(t_.scope, *id);
      }
      t_.scope.MarkAssigned(*id);
      // The next round has it so from the start.
      if (t_.program.symbols[*id].element() != ElementType{widest, true})
        return void(t_.scope.types_changed = true);
    }
    if (!t_.program.symbols[*id].complex || t_.program.symbols[*id].sparse())
      t_.Refuse("cannot assign ", Describe(t_, value), " to ", Quoted(name));
    in_.StoreItem(in_.OfSymbol(*id), {Ellipsis()}, value);
  }

  void Assign(const Tree& target, const Object& given) {
    if (target.kind == Tree::kTuple) {
      const Objects items = in_.ItemsOf(given);
      if (items.size() != target.children.size())
        t_.Refuse("there are ", items.size(), " values for ", target.children.size(), " names");
      for (size_t k = 0; k < items.size(); ++k) Assign(target[k], in_.Definite(items[k]));
      return;
    }
    if (target.kind == Tree::kName &&
        (HalvesOf(given) != nullptr || t_.scope.IsComplex(target.text)))
      return AssignComplex(target.text, given);
    if (target.kind == Tree::kSubscript || target.kind == Tree::kAttribute) {
      const Object place = Value(target.kind == Tree::kSubscript ? target[0] : target);
      if (HalvesOf(place) != nullptr)
        return in_.StoreItem(
            place, target.kind == Tree::kSubscript ? Value(target[1]) : Object{Ellipsis()}, given);
      return AssignReal(target, place, given);
    }
    AssignReal(target, {}, given);
  }

  // `place` is the array of a target that is no name.
  void AssignReal(const Tree& target, Object place, const Object& given) {
    const Object value =
        given.Is<Scalar>() || given.Is<Selection>() ? given : Object{AsArray(t_, given)};
    const ArrayPtr typed = value.Is<Scalar>()    ? value.As<Scalar>()->value
                           : value.Is<NdArray>() ? value.As<NdArray>()->view
                                                 : value.As<Selection>()->values.view;
    if (target.kind == Tree::kName) {
      if (!t_.scope.Find(target.text) && t_.Varies(typed->shape)) t_.Refuse(kVaryingTemporary);
      // Descriptions lack the smallest integers.
      const bool narrow =
          typed->type == Type::kI8 || typed->type == Type::kI16 || typed->type == Type::kU16;
      const int id = Must(DeclareTemporary(t_.scope, target.text,
                                           {narrow ? arrays::Cast(typed, Type::kI32) : typed}));
      const Symbol& symbol = t_.program.symbols[id];
      if (symbol.sparse() || (symbol.role != Symbol::kBuffer && symbol.role != Symbol::kTemporary))
        t_.Refuse("cannot assign to ", Quoted(target.text));
      if (symbol.role == Symbol::kTemporary) t_.scope.MarkAssigned(id);
      Operand whole = {t_.Whole(id)};
      if (const absl::Status status = PrepareStore(
              t_.scope, whole, typed->type,
              value.Is<Scalar>() && value.As<Scalar>()->weak ? Strength::kWeak : Strength::kArray);
          !status.ok())
        t_.Refuse(status.message());
      place = {ArrayIn(t_, id, Shape(t_.program.symbols[id].shape))};
    }
    const NdArray* array = place.As<NdArray>();
    if (array == nullptr) t_.Refuse("cannot assign to ", Quoted(target.source));
    if (IsFloat(typed->type) && !IsFloat(array->type()))
      t_.Refuse("storing a float in an integer array needs a cast, such as .astype(int)");
    // An integer must fit, where NumPy would wrap it around.
    const Object fitted =
        IsFloat(array->type()) || AlwaysFits(typed->type, array->type())
            ? value
            : MapElements(t_, {value}, [&](const std::vector<Scalar>& values, const ArrayPtr&) {
                return Scalar{
                    Converted(t_, {values[0].value, true, values[0].huge}, array->type())};
              });
    target.kind == Tree::kSubscript ? SetItem(t_, *array, in_.AsIndex(Value(target[1])), fitted)
                                    : Store(t_, *array, fitted);
  }

  Interpreter& in_;
  Tracer& t_;
  const FramePtr frame_;
  std::set<const Tree*> targets_;
};

}  // namespace

void TraceNodeStatement(Interpreter& interpreter, const ParsedModules& modules,
                        const ParsedModule& statement) {
  NodeTracer(interpreter, modules, statement).Run(statement.tree[0]);
}

}  // namespace reprise::python
