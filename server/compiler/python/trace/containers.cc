// The part of Interpreter that handles subscripts, lists and dicts.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "server/base/status.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/indexing.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/selections.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {
namespace {

// Equal keys become identical.
Object AsKey(Tracer& t, const Object& key) {
  if (const Objects* items = Tagged(key, Tuple::kPlain)) {
    Objects inner;
    for (const Object& item : *items) inner.push_back(AsKey(t, item));
    return TupleObject(t, std::move(inner));
  }
  if (const Scalar* scalar = key.As<Scalar>(); scalar != nullptr && !scalar->is_float())
    return IntegerObject(t.Constant(IntegerOf(t, key, "a key"), "a dict's key"));
  if (!key.Is<None>() && !key.Is<DataType>() && !(key.Is<Text>() && key.As<Text>()->exact))
    t.Refuse("a dict's key must be a plain string, an integer or a tuple of those, not ",
             Describe(t, key));
  return key;
}

size_t PositionIn(Tracer& t, const Object& index, int64_t count) {
  const int64_t position =
      t.Constant(IntegerOf(t, index, "an index"), "an index of a tuple or a list");
  if (position < -count || position >= count)
    t.RefuseAs(Refusal::kOfSizes, "index ", position, " is outside the ", count, " items");
  return position < 0 ? position + count : position;
}

std::vector<size_t> PositionsIn(Tracer& t, const Objects& slice, int64_t count) {
  const auto part = [&](const Object& given) {
    return t.Constant(IntegerOf(t, given, "a slice's bound"), "a slice of a tuple or a list");
  };
  const int64_t step =
      slice[2].Is<None>() ? 1 : std::clamp<int64_t>(part(slice[2]), -count - 1, count + 1);
  if (step == 0) t.Refuse("a slice's step cannot be 0");
  const int64_t low = step > 0 ? 0 : -1;
  const auto bound = [&](const Object& given, bool first) {
    if (given.Is<None>()) return first == (step > 0) ? low : count + low;
    const int64_t position = part(given);
    return std::clamp(position < 0 ? position + count : position, low, count + low);
  };
  std::vector<size_t> positions;
  for (int64_t k = bound(slice[0], true), end = bound(slice[1], false);
       step > 0 ? k < end : k > end; k += step)
    positions.push_back(k);
  return positions;
}

}  // namespace

Object Interpreter::NewContainer(Container::Tag tag, Objects items) {
  if (tag == Container::kList) return {Container{tag, NewSlot(TupleObject(t, std::move(items)))}};
  Objects entries;
  for (const Object& item : items) {
    const Objects pair = ItemsOf(item);
    if (pair.size() != 2) t.Refuse("an entry of a dict is a key and a value");
    const Object key = AsKey(t, Definite(pair[0]));
    t.Spend(entries.size() / 16);
    const auto found = std::ranges::find_if(entries, [&](const Object& entry) {
      return AreIdentical(Tagged(entry, Tuple::kPlain)->at(0), key);
    });
    (found == entries.end() ? entries.emplace_back() : *found) = TupleObject(t, {key, pair[1]});
  }
  return {Container{tag, NewSlot(TupleObject(t, std::move(entries)))}};
}

void Interpreter::Replace(const Container& container, Objects items) {
  if (container.slot->birth < sealed_before_)
    t.Refuse("a list or a dict from outside the program is a constant; change a copy of it");
  if (container.slot->sealed)
    t.RefuseAs(
        Refusal::kNeedsConstant,
        "only a replay knows which list or dict this is, so it cannot be changed; make a new one");
  Set(container.slot, TupleObject(t, std::move(items)));
}

const Object* Interpreter::Find(const Container& container, const Object& given) {
  const Object key = AsKey(t, given);
  t.Spend(PayloadOf(container).size() / 16);
  for (const Object& entry : PayloadOf(container)) {
    const Objects* pair = Tagged(entry, Tuple::kPlain);
    if (pair == nullptr || pair->at(0).Is<Maybe>())
      t.RefuseAs(Refusal::kNeedsConstant,
                 "only a replay knows the keys of this dict; give it all its keys at the start");
    if (AreIdentical(pair->at(0), key)) return &pair->at(1);
  }
  return nullptr;
}

void Interpreter::Put(const Container& container, const Object& key, Object value) {
  Objects entries = PayloadOf(container);
  const Object* old = Find(container, key);
  const auto found = std::ranges::find_if(
      entries, [&](const Object& entry) { return &Tagged(entry, Tuple::kPlain)->at(1) == old; });
  (found == entries.end() ? entries.emplace_back() : *found) =
      TupleObject(t, {AsKey(t, key), std::move(value)});
  Replace(container, std::move(entries));
}

Object Interpreter::OfSymbol(int symbol) {
  if (!t.program.symbols[symbol].sparse()) return ObjectIn(t, symbol);
  const Object matrix = {Matrix{symbol}};
  return CallLibrary(
      "_sparse", "of_argument",
      {t.program.symbols[symbol].complex ? ComplexObject(t, matrix, matrix) : matrix});
}

Object Interpreter::Subscripted(const Object& object, const Object& index) {
  const Objects* slice = Tagged(index, Tuple::kSlice);
  if (const Objects* halves = HalvesOf(object)) {
    Object real = Subscripted(halves->at(0), index);
    return ComplexObject(t, std::move(real), Subscripted(halves->at(1), index));
  }
  if (const NdArray* array = object.As<NdArray>()) return GetItem(t, *array, AsIndex(index));
  if (const Scalar* scalar = object.As<Scalar>(); scalar != nullptr && !scalar->weak)
    return GetItem(t, AsArray(t, object), index);
  if (const Selection* selection = object.As<Selection>()) {
    if (const std::optional<Selection> part = SubscriptSelected(t, *selection, index))
      return {*part};
  }
  if (KindOf(object) == "dict") {
    const Object* value = Find(*object.As<Container>(), index);
    if (value == nullptr)
      t.RefuseAs(Refusal::kNeedsConstant, "the dict has no such key",
                 index.Is<Text>() ? ": " + Quoted(index.As<Text>()->value) : "");
    return *value;
  }
  if (const Text* text = object.As<Text>();
      text != nullptr && text->exact && std::ranges::all_of(text->value, absl::ascii_isascii)) {
    t.Spend(text->value.size() / 256);
    Text part;
    for (size_t k : slice != nullptr ? PositionsIn(t, *slice, text->value.size())
                                     : std::vector{PositionIn(t, index, text->value.size())})
      part.value += text->value[k];
    return {std::move(part)};
  }
  const Objects* items = SequenceIn(object);
  if (items == nullptr) return CallLibrary("_objects", "subscripted", {object, index});
  if (slice != nullptr) {
    Objects part;
    for (size_t k : PositionsIn(t, *slice, items->size())) part.push_back((*items)[k]);
    return object.Is<Tuple>() ? TupleObject(t, std::move(part))
                              : NewContainer(Container::kList, std::move(part));
  }
  // Numbers of one kind are a table.
  const auto like_first = [&](const Object& item) {
    return item.Is<Scalar>() && KindOf(item) == KindOf(items->front()) &&
           item.As<Scalar>()->type() == items->front().As<Scalar>()->type();
  };
  if (index.Is<Scalar>() && !Tracer::IsHost(*index.As<Scalar>()->value) && !items->empty() &&
      std::ranges::all_of(*items, like_first))
    return {Scalar{GetItem(t, AsArray(t, object), WeakObject(IntegerOf(t, index, "an index")))
                       .As<Scalar>()
                       ->value,
                   items->front().As<Scalar>()->weak}};
  return (*items)[PositionIn(t, index, items->size())];
}

Object Interpreter::AsIndex(const Object& index) {
  if (KindOf(index) == "range") return CallLibrary("_making", "asarray", {index});
  if (HalvesOf(index) != nullptr) t.Refuse("an index must be an integer, not ", Describe(t, index));
  const Tuple* tuple = index.As<Tuple>();
  if (tuple == nullptr) return Definite(index);
  Objects entries;
  for (const Object& entry : *tuple->items) entries.push_back(AsIndex(entry));
  return TupleObject(t, std::move(entries), tuple->tag);
}

void Interpreter::StoreItem(const Object& object, const Object& index, const Object& value) {
  if (const NdArray* array = object.As<NdArray>()) {
    const Object stored = Definite(value);
    return SetItem(t, *array, AsIndex(index), KindOf(stored) == "range" ? AsIndex(stored) : stored);
  }
  if (KindOf(object) == "array")
    return void(CallLibrary("_complex", "store", {object, index, Definite(value)}));
  if (KindOf(object) == "dict") return Put(*object.As<Container>(), index, value);
  if (KindOf(object) != "list" || Tagged(index, Tuple::kSlice) != nullptr)
    t.Refuse("a program cannot assign to this part of ", Describe(t, object));
  Objects items = *SequenceIn(object);
  items[PositionIn(t, index, items.size())] = value;
  Replace(*object.As<Container>(), std::move(items));
}

}  // namespace reprise::python
