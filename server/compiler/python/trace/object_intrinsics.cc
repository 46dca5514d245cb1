// The functions of library/_core.pyi that are about Python's own objects.
#include <algorithm>
#include <array>

#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {
namespace {

const std::string& TextIn(const Object& object) { return std::get<Text>(object.what).value; }

Object MakeObject(Interpreter& in, const Objects& args) {
  const std::string& kind = TextIn(args.at(0));
  Objects items = in.ItemsOf(args.at(1));
  constexpr std::array kTuples = {"tuple",  "slice",   "range",      "prange",
                                  "sparse", "complex", "independent"};
  constexpr std::array kContainers = {"list", "dict", "record", "iterate"};
  if (const auto* tag = std::ranges::find(kTuples, kind); tag != kTuples.end())
    return TupleObject(in.t, std::move(items), static_cast<Tuple::Tag>(tag - kTuples.begin()));
  return in.NewContainer(
      static_cast<Container::Tag>(std::ranges::find(kContainers, kind) - kContainers.begin()),
      std::move(items));
}

Object Parts(Interpreter& in, const Objects& args) {
  const Container* container = args.at(0).As<Container>();
  return TupleObject(
      in.t, container != nullptr ? PayloadOf(*container) : *std::get<Tuple>(args[0].what).items);
}

Object JoinTexts(Interpreter& in, const Objects& args) {
  Text joined;
  for (const Object& piece : in.ItemsOf(args.at(0))) {
    if (!piece.Is<Text>())
      in.t.Refuse("a string goes only with strings, not with ", Describe(in.t, piece));
    in.t.Spend(1 + TextIn(piece).size() / 16);
    joined = {joined.value + TextIn(piece), joined.exact && piece.As<Text>()->exact};
  }
  return {std::move(joined)};
}

// The sign of a - b.
Object CompareTexts(Interpreter& in, const Objects& args) {
  if (!std::get<Text>(args.at(0).what).exact || !std::get<Text>(args.at(1).what).exact)
    in.t.Refuse("a program can use an f-string only as a message or a name");
  const int order = TextIn(args[0]).compare(TextIn(args[1]));
  return IntegerObject((order > 0) - (order < 0));
}

Object TypeNamed(Interpreter&, const Objects& args) {
  for (int type = 0; type <= static_cast<int>(Type::kU16); ++type) {
    if (NumPyName(static_cast<Type>(type)) == TextIn(args.at(0)))
      return {DataType{static_cast<Type>(type), args.size() > 1}};
    if (IsFloat(static_cast<Type>(type)) &&
        NumPyName(static_cast<Type>(type), true) == TextIn(args[0]))
      return {DataType{static_cast<Type>(type), args.size() > 1, true}};
  }
  return {None()};
}

Object WithDefaults(Interpreter& in, const Objects& args) {
  Closure closure = std::get<Closure>(args.at(0).what);
  Objects defaults;
  for (const Tree& parameter : (*closure.tree)[0].children) {
    const Object* value = in.Find(std::get<Container>(args.at(1).what), {Text{parameter.text}});
    defaults.push_back(value != nullptr ? *value : Object());
  }
  closure.defaults = std::make_shared<const Objects>(std::move(defaults));
  return {std::move(closure)};
}

constexpr Intrinsic kOfObjects[] = {
    {"kind", [](Interpreter&,
                const Objects& args) { return Object{Text{std::string(KindOf(args.at(0)))}}; }},
    {"make", MakeObject},
    {"parts", Parts},
    {"count", [](Interpreter& in,
                 const Objects& args) { return IntegerObject(in.ItemsOf(args.at(0)).size()); }},
    {"replace",
     [](Interpreter& in, const Objects& args) {
       in.Replace(std::get<Container>(args.at(0).what), in.ItemsOf(args.at(1)));
       return Object{None()};
     }},
    {"has_key",
     [](Interpreter& in, const Objects& args) {
       return TruthObject(in.Find(std::get<Container>(args.at(0).what), args.at(1)) != nullptr);
     }},
    {"identical",
     [](Interpreter&, const Objects& args) {
       return TruthObject(AreIdentical(args.at(0), args.at(1)));
     }},
    {"join", JoinTexts},
    {"compare_texts", CompareTexts},
    {"formatted",
     [](Interpreter& in, const Objects& args) {
       return Object{
           Text{args.at(0).Is<Text>() ? TextIn(args[0]) : Describe(in.t, args[0]), false}};
     }},
    {"type_named", TypeNamed},
    {"name_of",
     [](Interpreter&, const Objects& args) {
       const DataType& type = std::get<DataType>(args.at(0).what);
       return Object{Text{NumPyName(type.type, type.complex)}};
     }},
    {"has_complex",
     [](Interpreter& in, const Objects& args) { return TruthObject(HasComplex(in.t, args)); }},
    {"constant",
     [](Interpreter& in, const Objects& args) {
       return IntegerObject(
           in.t.Constant(IntegerOf(in.t, args.at(0), TextIn(args.at(1))), TextIn(args[1])));
     }},
    {"is_known",
     [](Interpreter& in, const Objects& args) {
       return TruthObject(args.at(0).Is<Scalar>() &&
                          in.t.Evaluate(args[0].As<Scalar>()->value).has_value());
     }},
    {"is_length",
     [](Interpreter& in, const Objects& args) {
       const std::optional<Linear> form =
           args.at(0).Is<Scalar>() ? in.t.TryForm(args[0].As<Scalar>()->value) : std::nullopt;
       return TruthObject(form && in.t.IsVaryingLength(*form));
     }},
    {"require",
     [](Interpreter& in, const Objects& args) {
       if (const ArrayPtr holds = in.TruthOf(args.at(0));
           !IsTruth(in.Settle(holds, /*always=*/true), true))
         in.t.Require(holds, TextIn(args.at(1)));
       return Object{None()};
     }},
    {"warn",
     [](Interpreter& in, const Objects& args) {
       in.t.Warn(TextIn(args.at(0)));
       return Object{None()};
     }},
    {"inside_prange", [](Interpreter& in, const Objects&) { return TruthObject(in.pranges > 0); }},
    {"poison",
     [](Interpreter&, const Objects& args) { return Object{Poison{TextIn(args.at(0))}}; }},
    {"with_defaults", WithDefaults},
    {"seal",
     [](Interpreter& in, const Objects&) {
       in.SealModules();
       in.for_python = true;
       return Object{None()};
     }},
};

}  // namespace

bool HasComplex(Drafter& drafter, const Objects& objects, int depth) {
  drafter.Spend(objects.size() / 16);
  return std::ranges::any_of(objects, [&](const Object& object) {
    if (const DataType* type = object.As<DataType>()) return type->complex;
    const Objects* items = depth <= kMaxAxes ? SequenceIn(object) : nullptr;
    if (items != nullptr && depth > 0) drafter.Spend();
    return items != nullptr ? HasComplex(drafter, *items, depth + 1) : HalvesOf(object) != nullptr;
  });
}

std::span<const Intrinsic> ObjectIntrinsics() { return kOfObjects; }

}  // namespace reprise::python
