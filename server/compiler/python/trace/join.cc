#include "server/compiler/python/trace/join.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <string>
#include <tuple>

#include "absl/cleanup/cleanup.h"
#include "server/base/status.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"

namespace reprise::python {
namespace {

const Object& FirstOf(const std::vector<const Object*>& sources) {
  return **std::ranges::find_if(sources, [](const Object* source) { return source != nullptr; });
}

bool IsComplexNumber(const Object& object) {
  return HalvesOf(object) != nullptr && HalvesOf(object)->at(0).Is<Scalar>();
}

// Whether it is None, or unbound, on some path.
bool MayBeAbsent(const Object* object, bool of_none) {
  if (object == nullptr) return false;
  if (const Maybe* maybe = object->As<Maybe>())
    return (maybe->otherwise == Maybe::kNone) == of_none;
  return of_none ? object->Is<None>() : object->Is<Unbound>();
}

}  // namespace

Joiner::Joiner(Tracer& t, std::vector<Edge>& edges, Options options,
               absl::FunctionRef<SlotPtr(Object)> new_slot)
    : t_(t),
      edges_(edges),
      options_(std::move(options)),
      header_(options_.header),
      new_slot_(new_slot),
      moves_(edges.size()) {
  std::map<int64_t, SlotPtr> slots;
  const auto add_slots = [&](const Changes& changes) {
    for (const auto& [birth, change] : changes) {
      if (const SlotPtr slot = change.first.lock();
          slot && (header_ == nullptr || birth < header_->time))
        slots[birth] = slot;
    }
  };
  for (const Edge& edge : edges) add_slots(edge.changes);
  if (header_ != nullptr) add_slots(header_->values);

  for (const auto& [birth, slot] : slots) {
    Sources sources;
    for (const Edge& edge : edges) sources.push_back(&ValueIn(edge.changes, slot));
    const Object* before = header_ != nullptr && !(header_->peeled && header_->values.empty())
                               ? &ValueIn(header_->values, slot)
                               : nullptr;
    const int first_symbol = t.program.symbols.size();
    Object value = before != nullptr && before->Is<Poison>() ? *before : Object();
    try {
      if (!value.Is<Poison>())
        value = slot->name.empty() ? Join(sources, before) : JoinOrGiveWay(sources, before);
    } catch (const Conflict& conflict) {
      const std::string what =
          slot->name.empty() ? t.Place() + ": a list or a dict" : std::string(slot->name);
      value = {Poison{absl::StrCat(what, conflict.why), Refusal::kNeedsConstant}};
      grew = true;
    }
    for (int id = first_symbol; id < std::ssize(t.program.symbols) && !slot->name.empty() &&
                                !slot->name.starts_with("the ");
         ++id) {
      if (IsPrivate(t.program.symbols[id])) t.program.symbols[id].name = slot->name;
    }
    joined[birth] = {slot, std::move(value)};
  }
  JoinSharers();
}

const Object& Joiner::ValueIn(const Changes& changes, const SlotPtr& slot) const {
  const auto found = changes.find(slot->birth);
  return found == changes.end() ? slot->value : found->second.second;
}

void Joiner::Differ(const Object& a, const Object& b) const {
  const std::string one = Describe(t_, a);
  const std::string other = Describe(t_, b);
  throw Conflict{absl::StrCat(" is ", one, " on one path and ", one == other ? "another" : other,
                              " on another, and only a replay knows which is taken; give it one "
                              "type and shape, or make the condition a constant")};
}

bool Joiner::IsOfPass(const ArrayPtr& value) const {
  bool changes = false;
  if (header_ != nullptr)
    VisitReads(t_.program, value, [&](int symbol) {
      changes |= symbol >= header_->first_symbol && t_.program.symbols[symbol].shape.empty();
    });
  return changes;
}

Object Joiner::JoinOrGiveWay(Sources sources, const Object* before) {
  if (!options_.first_gives_way || sources[0] == nullptr) return Join(sources, before);
  const Maybe* known = before != nullptr ? before->As<Maybe>() : nullptr;
  if (known == nullptr || known->otherwise != Maybe::kOtherKind || known->loop != header_->loop) {
    try {
      return Join(sources, before);
    } catch (const Conflict&) {
      before = nullptr;
    }
  }
  const Object unbound;
  sources[0] = &unbound;
  Object value = Join(sources, before);
  if (Maybe* maybe = std::get_if<Maybe>(&value.what)) {
    maybe->otherwise = Maybe::kOtherKind;
    maybe->loop = header_ != nullptr ? header_->loop : Maybe::kNoLoop;
  }
  return value;
}

Object Joiner::Join(const Sources& sources, const Object* before) {
  t_.Spend(1 + sources.size() / 4);
  const absl::Cleanup leave = [this] { --depth_; };
  if (++depth_ > 4 * kMaxNesting) throw Conflict{" is nested too deeply"};
  const Object& first = FirstOf(sources);
  const auto all = [&](const auto& holds) {
    return std::ranges::all_of(
        sources, [&](const Object* source) { return source == nullptr || holds(*source); });
  };
  const bool same = all([&](const Object& source) { return AreIdentical(source, first); });
  // What the header has had from the start needs nothing.
  if (same && (header_ == nullptr ||
               (before != nullptr && AreIdentical(*before, first) && sources[0] != nullptr)))
    return first;
  for (const Object* source : sources) {
    if (source != nullptr && source->Is<Poison>())
      throw Conflict{absl::StrCat(" may be what cannot be compiled: ",
                                  source->As<Poison>()->why.substr(0, 400))};
  }
  if (header_ != nullptr && before == nullptr) grew = true;
  for (const bool of_none : {false, true}) {
    if (MayBeAbsent(before, of_none) ||
        !all([&](const Object& source) { return !MayBeAbsent(&source, of_none); }))
      return JoinAbsent(sources, before, of_none);
  }
  const auto is_real = [](const Object& source) { return !IsComplexNumber(source); };
  if (all([](const Object& source) { return source.Is<Scalar>() || IsComplexNumber(source); }) &&
      (!all(is_real) || (before != nullptr && !is_real(*before))))
    return JoinAsComplex(sources, before);
  for (const Object* source : sources) {
    if (source != nullptr && source->what.index() != first.what.index()) Differ(first, *source);
  }
  if (before != nullptr && before->what.index() != first.what.index()) {
    grew = true;
    before = nullptr;
  }
  if (first.Is<Scalar>()) return JoinScalars(sources, before);
  if (first.Is<NdArray>()) return JoinArrays(sources, before);
  if (first.Is<Tuple>()) return JoinTuples(sources, before);
  if (first.Is<Container>()) return JoinContainers(sources, before);
  const bool lasts = before != nullptr
                         ? AreIdentical(*before, first)
                         : !first.Is<Closure>() && !first.Is<Generator>() && !first.Is<Selection>();
  if (!same || !lasts) Differ(first, first);
  return first;
}

Object Joiner::JoinAbsent(const Sources& sources, const Object* before, bool of_none) {
  Maybe maybe = {{}, {}, of_none ? Maybe::kNone : Maybe::kUnbound};
  const auto split = [&](const Object* object, ArrayPtr& present) -> const Object* {
    if (object != nullptr) present = arrays::Truth(!MayBeAbsent(object, of_none));
    if (!MayBeAbsent(object, of_none)) return object;
    const Maybe* inner = object->As<Maybe>();
    if (inner == nullptr) return nullptr;
    present = inner->present;
    if (inner->otherwise == Maybe::kOtherKind)
      std::tie(maybe.otherwise, maybe.loop) = std::pair(inner->otherwise, inner->loop);
    return inner->value.get();
  };
  Sources inner;
  std::vector<ArrayPtr> present(sources.size());
  for (size_t k = 0; k < sources.size(); ++k) inner.push_back(split(sources[k], present[k]));
  ArrayPtr was_present;
  const Object* inner_before = split(before, was_present);
  if (std::ranges::count(inner, nullptr) == std::ssize(inner)) {
    if (inner_before == nullptr) return FirstOf(sources);
    if (!before->Is<Maybe>()) grew = true;
    JoinValues(present, was_present);
    return before->Is<Maybe>() ? *before : FirstOf(sources);
  }
  maybe.value = std::make_shared<const Object>(Join(inner, inner_before));
  maybe.present = JoinValues(present, was_present);
  return IsTruth(maybe.present, true) ? *maybe.value : Object{std::move(maybe)};
}

Object Joiner::JoinAsComplex(const Sources& sources, const Object* before) {
  const Objects* old = before != nullptr && IsComplexNumber(*before) ? HalvesOf(*before) : nullptr;
  grew |= before != nullptr && old == nullptr;
  std::deque<Object> zeros;
  Sources real = sources;
  Sources imaginary = sources;
  for (size_t k = 0; k < sources.size(); ++k) {
    if (sources[k] == nullptr) continue;
    if (const Scalar* number = sources[k]->As<Scalar>()) {
      imaginary[k] =
          &zeros.emplace_back(Object{Scalar{arrays::Constant(0.0, number->type()), number->weak}});
    } else {
      real[k] = &HalvesOf(*sources[k])->at(0);
      imaginary[k] = &HalvesOf(*sources[k])->at(1);
    }
  }
  Object first = JoinScalars(real, old != nullptr ? &old->at(0) : nullptr);
  return ComplexObject(t_, std::move(first),
                       JoinScalars(imaginary, old != nullptr ? &old->at(1) : nullptr));
}

Object Joiner::JoinTuples(const Sources& sources, const Object* before) {
  const Tuple& first = *FirstOf(sources).As<Tuple>();
  const auto suits = [&](const Object* other) {
    return other == nullptr || (other->As<Tuple>()->tag == first.tag &&
                                other->As<Tuple>()->items->size() == first.items->size());
  };
  for (const Object* source : sources) {
    if (source != nullptr && first.tag == Tuple::kComplex &&
        KindOf(*source) != KindOf(FirstOf(sources)))
      Differ(FirstOf(sources), *source);
  }
  if (!std::ranges::all_of(sources, suits))
    throw Conflict{
        " has a length that only a replay knows, and a replay allocates nothing; make an array as "
        "long as it may get, and fill that"};
  if (!suits(before)) grew = true;
  Objects items;
  for (size_t k = 0; k < first.items->size(); ++k) {
    const auto item = [&](const Object* tuple) {
      return tuple != nullptr && suits(tuple) ? &(*tuple->As<Tuple>()->items)[k] : nullptr;
    };
    Sources inner(sources.size());
    std::ranges::transform(sources, inner.begin(), item);
    items.push_back(first.tag == Tuple::kComplex ? Join(inner, item(before))
                                                 : JoinOrGiveWay(std::move(inner), item(before)));
  }
  return TupleObject(t_, std::move(items), first.tag);
}

Object Joiner::JoinContainers(const Sources& sources, const Object* before) {
  const Object& first = FirstOf(sources);
  const SlotPtr old = before != nullptr ? before->As<Container>()->slot : nullptr;
  std::vector<const Slot*> key = {old.get()};
  Sources payloads;
  bool same = header_ != nullptr && first.As<Container>()->slot->birth < header_->time &&
              (!old || old == first.As<Container>()->slot);
  for (size_t k = 0; k < sources.size(); ++k) {
    const Container* source = sources[k] != nullptr ? sources[k]->As<Container>() : nullptr;
    if (source != nullptr && source->tag != first.As<Container>()->tag) Differ(first, *sources[k]);
    same &= source == nullptr || AreIdentical(first, *sources[k]);
    key.push_back(source != nullptr ? source->slot.get() : nullptr);
    payloads.push_back(source != nullptr ? &ValueIn(edges_[k].changes, source->slot) : nullptr);
  }
  if (same) return first;
  if (containers_.contains(key)) return containers_.at(key);
  if (old && old->birth < header_->time) grew = true;
  const Container made = {first.As<Container>()->tag,
                          new_slot_(Join(payloads, old ? &old->value : nullptr))};
  made.slot->sealed = true;
  for (const Object* source : sources) {
    if (source != nullptr) source->As<Container>()->slot->sealed = true;
  }
  return containers_[key] = {made};
}

Object Joiner::JoinScalars(const Sources& sources, const Object* before) {
  std::vector<Scalar> all;
  for (const Object* source : sources) {
    if (source != nullptr) all.push_back(*source->As<Scalar>());
  }
  if (before != nullptr) all.push_back(*before->As<Scalar>());
  if (std::ranges::all_of(
          all, [&](const Scalar& other) { return other.huge && other.huge == all[0].huge; }))
    return {all[0]};
  Type type = ResultType(all);
  bool weak = std::ranges::all_of(all, &Scalar::weak);
  // A narrow integer would wrap around where one of Python's does not.
  if (!IsFloat(type) && SizeOf(type) < 8 &&
      std::ranges::count(all, type, &Scalar::type) < std::ssize(all)) {
    if (header_ != nullptr && options_.first_gives_way) Differ({all.front()}, {all.back()});
    type = Type::kI64;
    weak = std::ranges::any_of(all, &Scalar::weak);
  }
  if (before != nullptr && before->As<Scalar>()->weak != weak) grew = true;
  std::vector<ArrayPtr> values;
  for (const Object* source : sources)
    values.push_back(source != nullptr ? Converted(t_, *source->As<Scalar>(), type) : nullptr);
  const Scalar old = before != nullptr ? *before->As<Scalar>() : Scalar();
  Scalar result = {JoinValues(values, old.value), weak};
  if (type != Type::kF32 ||
      std::ranges::none_of(all, [](const Scalar& one) { return one.weak || one.when_weak; }))
    return {result};
  std::vector<ArrayPtr> when(sources.size());
  for (size_t k = 0; k < sources.size(); ++k) {
    const Scalar* source = sources[k] != nullptr ? sources[k]->As<Scalar>() : nullptr;
    if (source == nullptr) continue;
    when[k] = source->when_weak ? source->when_weak : arrays::Truth(source->weak);
    values[k] = source->when_weak ? source->unrounded : Converted(t_, *source, Type::kF64);
  }
  result.when_weak = JoinValues(when, old.when_weak);
  result.unrounded = JoinValues(values, old.unrounded);
  return {result};
}

ArrayPtr Joiner::JoinValues(const std::vector<ArrayPtr>& values, const ArrayPtr& before) {
  const ArrayPtr& first =
      *std::ranges::find_if(values, [](const ArrayPtr& value) { return value != nullptr; });
  const auto is_first = [&](const ArrayPtr& value) { return !value || AreEqual(*value, *first); };
  if (std::ranges::all_of(values, is_first) && is_first(before) && !IsOfPass(first) &&
      !CanFail(first)) {
    grew |= !before;
    return first;
  }
  if (options_.condition && values[0] && values[1]) {
    const ArrayPtr chosen = t_.Settled(arrays::Select(options_.condition, values[0], values[1]));
    return chosen->operands.empty() || Tracer::IsHost(*chosen) ? chosen : t_.Pin(chosen);
  }
  ArrayPtr joined_value = before;
  if (!before || !before->Is<op::Contents>() || before->type != first->type ||
      !header_->made.contains(SymbolUnder(*before)) ||
      !claimed_.insert(SymbolUnder(*before)).second) {
    joined_value = t_.Whole(t_.NewSymbol(first->type));
    if (header_ != nullptr) header_->made.insert(SymbolUnder(*joined_value));
    grew = true;
  }
  numbers_.insert(SymbolUnder(*joined_value));
  for (size_t k = 0; k < values.size(); ++k) {
    if (values[k]) moves_[k].push_back({joined_value, values[k]});
    if (!values[k] && first->type == Type::kI64) absent_[SymbolUnder(*joined_value)].push_back(k);
  }
  return joined_value;
}

// Each reads what was there before any of them.
void Joiner::AddMoves() {
  std::map<int, std::vector<ArrayPtr>> integers;
  for (const Update& move : moves_ | std::views::join) {
    if (move.target->type == Type::kI64 && !AreEqual(*move.target, *move.value) &&
        numbers_.contains(SymbolUnder(*move.target)))
      integers[SymbolUnder(*move.target)].push_back(move.value);
  }
  // A bound must hold on every path, since a checkpoint is tested against it.
  for (const auto& [symbol, values] : integers) {
    t_.BoundByValues(symbol, values, /*or_zero=*/absent_.contains(symbol));
    for (const size_t k : absent_[symbol])
      moves_[k].push_back({t_.Whole(symbol), arrays::Integer(0)});
  }
  const ItemsPtr open = t_.items;
  for (size_t k = 0; k < edges_.size(); ++k) {
    t_.items = edges_[k].items;
    std::vector<Update>& moves = moves_[k];
    std::erase_if(moves, [](const Update& move) { return AreEqual(*move.target, *move.value); });
    std::map<int, int> readers;
    const auto count = [&](const Update& move, int change) {
      VisitReads(t_.program, move.value, [&](int symbol) {
        readers[symbol] += symbol != SymbolUnder(*move.target) ? change : 0;
      });
    };
    for (const Update& move : moves) count(move, 1);
    while (!moves.empty()) {
      t_.Spend(1 + moves.size() / 16);
      auto next = std::ranges::find_if(
          moves, [&](const Update& move) { return readers[SymbolUnder(*move.target)] == 0; });
      if (next != moves.end()) {
        count(*next, -1);
        t_.Assign(next->target, next->value, /*defines=*/true);
        moves.erase(next);
        continue;
      }
      // They form a cycle, so one target's old value is set aside.
      const int target = SymbolUnder(*moves[0].target);
      const ArrayPtr old =
          t_.Whole(t_.NewSymbol(moves[0].target->type, t_.program.symbols[target].shape));
      t_.Assign(old, t_.Whole(target));
      for (Update& move : moves) move.value = Replaced(move.value, target, old);
      readers[target] = 0;
    }
  }
  t_.items = open;
}

}  // namespace reprise::python
