#include "server/compiler/python/arrays/memory.h"

#include <numeric>
#include <utility>

#include "server/compiler/ir/limits.h"

namespace reprise::python {

NdArray ArrayIn(Tracer& t, int symbol, const Shape& shape) {
  std::vector<int> along(shape.size());
  std::iota(along.begin(), along.end(), 0);
  const ArrayPtr whole = t.Whole(symbol);
  return {std::make_shared<Storage>(symbol, shape),
          t.Varies(shape) ? arrays::Along(whole, along, shape) : whole};
}

Object ObjectIn(Tracer& t, int symbol) {
  Shape shape = t.program.symbols[symbol].shape;
  if (!t.program.symbols[symbol].complex) return {ArrayIn(t, symbol, shape)};
  shape.pop_back();
  const int real = t.HalfOf(symbol);
  return ComplexObject(t, {ArrayIn(t, real, shape)}, {ArrayIn(t, real + 1, shape)});
}

namespace {

// What a sparse matrix's pattern holds has been checked, so it is in range as an index.
void BoundByPattern(Tracer& t, const Symbol& part, int scalar) {
  if (part.role != Symbol::kPart || part.part == Part::kValues) return;
  const Symbol matrix = t.program.symbols[part.matrix];
  const bool offsets = part.part == Part::kOffsets || part.part == Part::kTransposedOffsets;
  const Linear count = offsets || part.part == Part::kTransposedOrder
                           ? Linear::Term(matrix.nonzeros)
                           : t.LengthOf(matrix.shape[part.part == Part::kColumns ? 1 : 0]);
  // A read that fails gives 0.
  if (offsets || t.Proves({.constant = 1}, count))
    t.Bound(scalar, {{}}, {t.Plus(count, offsets ? 0 : -1)}, {count});
}

NdArray Unwritten(Tracer& t, Type type, const Shape& shape) {
  if (shape.size() > kMaxAxes) t.Refuse("an array has more axes than the limit of ", kMaxAxes);
  return ArrayIn(t, t.NewSymbol(type, t.scope.BoundsOf(shape)), shape);
}

bool BelongsToModule(const Tracer& t, const Storage& storage) {
  return storage.symbol < t.first_writable && IsPrivate(t.program.symbols[storage.symbol]);
}

constexpr char kModulesArray[] =
    "a module's array is a constant, which cannot be written; pass it as an argument, or write to "
    "a .copy()";

}  // namespace

NdArray NewArray(Tracer& t, Type type, const Shape& shape) {
  if (shape.empty()) return Stored(t, arrays::Constant(0.0, type));
  NdArray array = Unwritten(t, type, shape);
  t.Add({.kind = Item::kFresh, .symbol = array.storage->symbol});
  return array;
}

NdArray Stored(Tracer& t, const ArrayPtr& value, const Shape& shape) {
  NdArray array = Unwritten(t, value->type, shape);
  t.Assign(array.view, value, /*defines=*/true);
  return array;
}

Object Result(Tracer& t, const ArrayPtr& value) {
  return value->rank() == 0 ? Object{Scalar{t.Pin(value)}} : Object{Stored(t, value)};
}

ArrayPtr Rebased(const Tracer& t, const ArrayPtr& view, int symbol) {
  if (SymbolUnder(*view) == symbol) return view;
  if (view->Is<op::Contents>()) return t.Whole(symbol);
  std::vector<ArrayPtr> operands = view->operands;
  operands[0] = Rebased(t, operands[0], symbol);
  return arrays::Make({view->op, view->type, view->shape, std::move(operands)});
}

ArrayPtr Read(const Tracer& t, const NdArray& array) {
  if (array.storage->lent) throw LentStorageIsUsed{array.storage.get()};
  return Rebased(t, array.view, array.storage->symbol);
}

Scalar ElementOf(Tracer& t, const NdArray& array) {
  const Storage& storage = *array.storage;
  const Array& view = *array.view;
  bool known = !storage.known.empty() && BelongsToModule(t, storage) && view.Is<op::View>() &&
               view.operands[0]->Is<op::Contents>();
  int64_t offset = 0;
  for (size_t axis = 0; known && axis < storage.shape.size(); ++axis) {
    const std::optional<int64_t> position = IntegerIn(*view.operands[axis + 1]);
    offset = offset * t.Today(storage.shape[axis]) + position.value_or(0);
    known = position.has_value();
  }
  if (known && 0 <= offset && offset < std::ssize(storage.known)) return {storage.known[offset]};
  const ArrayPtr element = t.Pin(Read(t, array));
  BoundByPattern(t, Symbol(t.program.symbols[storage.symbol]), SymbolUnder(*element));
  return {element};
}

void RequireWritable(const Tracer& t, const NdArray& target) {
  if (target.read_only) t.Refuse("the array is read-only; write to a .copy() of it");
  if (BelongsToModule(t, *target.storage)) t.Refuse(kModulesArray);
}

void Write(Tracer& t, const NdArray& target, const ArrayPtr& value) {
  RequireWritable(t, target);
  const ArrayPtr place = Read(t, target);
  if (AreEqual(*place, *value)) return;
  t.Assign(place, value);
  AfterWriting(t, target);
}

void AfterWriting(Tracer& t, const NdArray& target) {
  ++t.epoch;
  target.storage->known.clear();
  t.program.symbols[t.OwnerOf(target.storage->symbol)].written = true;
  std::erase_if(target.storage->sharers,
                [](const Storage::Sharer& sharer) { return sharer.other.expired(); });
  for (const Storage::Sharer& sharer : target.storage->sharers) {
    const NdArray other = {sharer.other.lock(), target.view};
    other.storage->known.clear();
    t.program.symbols[t.OwnerOf(other.storage->symbol)].written |= sharer.alike;
    if (BelongsToModule(t, *other.storage)) {
      t.Require(Not(sharer.when), kModulesArray);
    } else if (sharer.alike) {
      t.If(sharer.when, [&] { t.Assign(Read(t, other), Read(t, target)); });
    } else {
      const Statement failure = t.Requirement(
          Not(sharer.when),
          "under NumPy this write may also change another array that is read later, which cannot "
          "be settled when compiling; put .copy() where one was made from the other");
      t.Add({.kind = Item::kStale,
             .statement = failure,
             .symbol = other.storage->symbol,
             .condition = sharer.when});
    }
  }
}

void Share(const StoragePtr& a, const StoragePtr& b, const ArrayPtr& when, bool alike) {
  a->sharers.push_back({b, when, alike});
  b->sharers.push_back({a, when, alike});
}

}  // namespace reprise::python
