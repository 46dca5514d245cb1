#include "server/compiler/python/arrays/object.h"

#include <algorithm>
#include <array>
#include <utility>

#include "server/compiler/ir/budget.h"
#include "server/compiler/ir/limits.h"

namespace reprise::python {
namespace {

struct Identical {
  bool operator()(const auto&, const auto&) const { return false; }
  bool operator()(Unbound, Unbound) const { return true; }
  bool operator()(None, None) const { return true; }
  bool operator()(Ellipsis, Ellipsis) const { return true; }
  bool operator()(const Poison&, const Poison&) const { return true; }
  bool operator()(const Scalar& a, const Scalar& b) const {
    return a.weak == b.weak && a.huge == b.huge && AreEqual(*a.value, *b.value) &&
           a.when_weak == b.when_weak && a.unrounded == b.unrounded;
  }
  bool operator()(const NdArray& a, const NdArray& b) const {
    return a.storage == b.storage && a.read_only == b.read_only && AreEqual(*a.view, *b.view);
  }
  bool operator()(const Selection& a, const Selection& b) const {
    return a.values.storage == b.values.storage;
  }
  bool operator()(const Matrix& a, const Matrix& b) const { return a.symbol == b.symbol; }
  bool operator()(const Text& a, const Text& b) const { return a.value == b.value; }
  bool operator()(const Tuple& a, const Tuple& b) const {
    Budget::Spend(10 * a.items->size());
    return a.tag == b.tag &&
           (a.items == b.items || std::ranges::equal(*a.items, *b.items, AreIdentical));
  }
  bool operator()(const Container& a, const Container& b) const { return a.slot == b.slot; }
  bool operator()(const Closure& a, const Closure& b) const { return a.defaults == b.defaults; }
  bool operator()(const Generator& a, const Generator& b) const { return a.source == b.source; }
  bool operator()(const Intrinsic* const& a, const Intrinsic* const& b) const { return a == b; }
  bool operator()(const Module& a, const Module& b) const { return a.name == b.name; }
  bool operator()(const DataType& a, const DataType& b) const {
    return a.type == b.type && a.weak == b.weak && a.complex == b.complex;
  }
  bool operator()(const Maybe& a, const Maybe& b) const {
    return a.value == b.value && a.present == b.present;
  }
};

}  // namespace

Object IntegerObject(absl::int128 value) {
  if (value == static_cast<int64_t>(value))
    return WeakObject(arrays::Integer(static_cast<int64_t>(value)));
  const bool fits = value == static_cast<uint64_t>(value);
  return {Scalar{fits ? arrays::Constant(static_cast<uint64_t>(value), Type::kU64)
                      : arrays::Constant(static_cast<double>(value), Type::kF64),
                 true, value}};
}

Object FloatObject(double value) { return WeakObject(arrays::Constant(value, Type::kF64)); }

Object TupleObject(Drafter& drafter, Objects items, Tuple::Tag tag) {
  drafter.Spend(items.size() / 8);
  int depth = 1;
  for (const Object& item : items) {
    if (const Tuple* inner = item.As<Tuple>()) depth = std::max(depth, inner->depth + 1);
  }
  if (items.size() > kMaxItems)
    drafter.Refuse("a tuple, a list or a dict has more items than the limit of ", kMaxItems,
                   "; use an array");
  if (depth > kMaxNesting)
    drafter.Refuse("tuples are nested deeper than the limit of ", kMaxNesting);
  return {Tuple{tag, std::make_shared<const Objects>(std::move(items)), depth}};
}

std::optional<absl::int128> ConstantOf(const Scalar& scalar) {
  if (scalar.huge) return scalar.huge;
  const std::optional<int64_t> bits = IntegerIn(*scalar.value);
  if (!bits) return std::nullopt;
  return scalar.type() == Type::kU64 ? absl::int128(static_cast<uint64_t>(*bits))
                                     : absl::int128(*bits);
}

const Objects& PayloadOf(const Container& container) {
  const Object& payload = container.slot->value;
  if (const Poison* poison = payload.As<Poison>()) throw Refusal{poison->why, poison->kind};
  return *std::get<Tuple>(payload.what).items;
}

const Objects* Tagged(const Object& object, Tuple::Tag tag) {
  const Tuple* tuple = object.As<Tuple>();
  return tuple != nullptr && tuple->tag == tag ? tuple->items.get() : nullptr;
}

const Objects* SequenceIn(const Object& object) {
  const Container* list = object.As<Container>();
  return list != nullptr && list->tag == Container::kList ? &PayloadOf(*list)
                                                          : Tagged(object, Tuple::kPlain);
}

std::string_view KindOf(const Object& object) {
  if (const Scalar* scalar = object.As<Scalar>())
    return !scalar->weak                   ? "scalar"
           : scalar->is_float()            ? "float"
           : scalar->type() == Type::kBool ? "bool"
                                           : "int";
  if (const Objects* halves = HalvesOf(object))
    return KindOf(halves->at(0)) == "float" ? "complex" : KindOf(halves->at(0));
  if (const Tuple* tuple = object.As<Tuple>())
    return std::array{"tuple", "slice", "range", "range", "sparse", "", "range"}[tuple->tag];
  if (const Container* container = object.As<Container>())
    return std::array{"list", "dict", "record", "iterate"}[container->tag];
  constexpr std::array kKinds = {"unbound",   "none",     "ellipsis", "unbound", "",    "array",
                                 "selection", "matrix",   "text",     "",        "",    "function",
                                 "generator", "function", "module",   "type",    "none"};
  static_assert(kKinds.size() == std::variant_size_v<decltype(object.what)>);
  return kKinds[object.what.index()];
}

std::string NumPyName(Type type, bool complex) {
  if (complex) return absl::StrCat("complex", 16 * SizeOf(type));
  if (type == Type::kBool) return "bool";
  return absl::StrCat(IsFloat(type) ? "float" : IsSigned(type) ? "int" : "uint", 8 * SizeOf(type));
}

std::string Describe(const Drafter& drafter, const Object& object) {
  if (object.Is<None>()) return "None";
  if (const Poison* poison = object.As<Poison>())
    return absl::StrCat("what a program cannot have (", poison->why, ")");
  std::string noun(KindOf(object));
  const Objects* halves = HalvesOf(object);
  const Object& real = halves != nullptr ? halves->at(0) : object;
  if (const NdArray* array = real.As<NdArray>())
    noun = absl::StrCat(NumPyName(array->type(), halves != nullptr), " array of ",
                        array->rank() == 0 ? "no axes" : drafter.scope.Describe(array->shape()));
  if (const Scalar* scalar = real.As<Scalar>(); scalar != nullptr && !scalar->weak)
    noun = NumPyName(scalar->type(), halves != nullptr);
  if (noun == "complex") noun = "complex number";
  if (const Objects* items = Tagged(object, Tuple::kPlain))
    noun = absl::StrCat("tuple of ", items->size());
  if (noun == "sparse") noun = "sparse matrix";
  if (noun == "text") noun = "string";
  if (noun == "record") noun = "object";
  if (noun == "selection") noun = "selection by a mask";
  return absl::StrCat(noun[0] == 'i' || noun[0] == 'e' || noun[0] == 'o' ? "an " : "a ", noun);
}

bool AreIdentical(const Object& a, const Object& b) {
  return a.what.index() == b.what.index() && std::visit(
                                                 [&]<typename Kind>(const Kind& one) {
                                                   return Identical()(one, std::get<Kind>(b.what));
                                                 },
                                                 a.what);
}

}  // namespace reprise::python
