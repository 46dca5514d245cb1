// The part of Interpreter that applies operators.
#include <algorithm>

#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/elementwise.h"
#include "server/compiler/python/arrays/indexing.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {
namespace {

bool IsNumeric(const Object& object) {
  return object.Is<Scalar>() || object.Is<NdArray>() || object.Is<Selection>();
}

bool HaveSameText(Drafter& drafter, const Object& a, const Object& b) {
  drafter.Spend(1 + a.As<Text>()->value.size() / 256);
  if (!a.As<Text>()->exact || !b.As<Text>()->exact)
    drafter.Refuse("a program can use an f-string only as a message or a name");
  return AreIdentical(a, b);
}

// Beside an array, a list is one too.
bool IsNumericBeside(const Object& object, const Object& other) {
  return IsNumeric(object) ||
         (SequenceIn(object) != nullptr && (other.Is<NdArray>() || other.Is<Selection>()));
}

}  // namespace

Object Interpreter::Unary(std::string_view sign, const Object& a) {
  if (!IsNumeric(a)) return CallLibrary("_objects", "unary", {{Text{std::string(sign)}}, a});
  if (sign != "+") return Elementwise(t, *FindFunction(sign, 1), {a}, /*as_operator=*/true);
  return Elementwise(t, Function::kMultiply, {a, IntegerObject(1)}, /*as_operator=*/true);
}

Object Interpreter::Binary(std::string_view sign, const Object& left, const Object& right) {
  const Object a = Definite(left);
  const Object b = Definite(right);
  const std::optional<Function> function = FindFunction(sign, 2);
  if (a.Is<Text>() && b.Is<Text>() &&
      (function == Function::kEqual || function == Function::kNotEqual))
    return TruthObject(HaveSameText(t, a, b) == (function == Function::kEqual));
  if (!function || !IsNumericBeside(a, b) || !IsNumericBeside(b, a))
    return CallLibrary("_objects", "binary", {{Text{std::string(sign)}}, a, b});
  // Two sizes that are written alike but for a constant need no guard.
  const Scalar* x = a.As<Scalar>();
  const Scalar* y = b.As<Scalar>();
  if (x != nullptr && y != nullptr && x->weak && y->weak &&
      (function == Function::kEqual || function == Function::kNotEqual)) {
    const std::optional<Linear> one = t.TryForm(x->value);
    const std::optional<Linear> other = t.TryForm(y->value);
    if (one && other && one->factors == other->factors)
      return TruthObject((one->constant == other->constant) == (function == Function::kEqual));
  }
  return Elementwise(t, *function, {a, b}, /*as_operator=*/true);
}

Object Interpreter::InPlace(std::string_view sign, const Object& a, const Object& b) {
  if (KindOf(a) == "list" && sign == "+" && KindOf(b) != "array") {
    Call(Attribute(a, "extend"), {b});
    return a;
  }
  if (a.Is<Container>() || KindOf(a) == "sparse")
    t.Refuse("a program cannot change ", Describe(t, a), " in place with ", sign, "=; write x = x ",
             sign, " y");
  Object result = Binary(sign, a, b);
  if (const NdArray* array = a.As<NdArray>()) {
    StoreResult(t, *array, result);
    return a;
  }
  if (const Objects* halves = HalvesOf(a); halves != nullptr && !halves->at(0).Is<Scalar>()) {
    const auto values = [](const Object& half) {
      return half.Is<Selection>() ? Object{half.As<Selection>()->values} : half;
    };
    for (const int k : {0, 1})
      StoreResult(t, *values(halves->at(k)).As<NdArray>(), values(HalvesOf(result)->at(k)));
    return a;
  }
  const Selection* selection = a.As<Selection>();
  if (selection == nullptr) return result;
  StoreResult(t, selection->values,
              result.Is<Selection>() ? Object{result.As<Selection>()->values} : result);
  return a;
}

Object Interpreter::Compare(const Tree& chain, size_t link, const Object& left) {
  const std::string_view sign = chain.names[link];
  const Object right = Evaluate(chain[link + 1]);
  Object result;
  if (sign.starts_with("is") ||
      ((sign == "==" || sign == "!=") && right.Is<None>() && KindOf(left) != "array")) {
    const Object a = Definite(left, /*none_too=*/!right.Is<None>());
    const Object b = Definite(right, /*none_too=*/!left.Is<None>());
    ArrayPtr same = arrays::Truth(AreIdentical(a, b));
    if (const Maybe* maybe = (a.Is<Maybe>() ? a : b).As<Maybe>()) same = Not(maybe->present);
    const NdArray* array = (HalvesOf(a) != nullptr ? HalvesOf(a)->at(0) : a).As<NdArray>();
    if (array != nullptr && KindOf(b) == "array" &&
        (!array->storage->sharers.empty() || !array->view->Is<op::Contents>()))
      t.Refuse(
          "whether these are one array cannot be settled when compiling; keep a flag beside it");
    if (HalvesOf(a) != nullptr && HalvesOf(b) != nullptr && array == nullptr &&
        !here_.frame->module->built_in)
      t.Refuse("compare numbers with ==, not with `is`");
    if (a.Is<Scalar>() && b.Is<Scalar>()) {
      if (KindOf(a) == "bool" && KindOf(b) == "bool") {
        same = TruthOf(Binary("==", a, b));
      } else if (!here_.frame->module->built_in) {
        t.Refuse("compare numbers with ==, not with `is`");
      }
    }
    result = TruthObject(sign == "is" || sign == "==" ? same : Not(same));
  } else if (sign.ends_with("in")) {
    const Objects* items = SequenceIn(right);
    const bool of_texts =
        left.Is<Text>() && items != nullptr && std::ranges::all_of(*items, &Object::Is<Text>);
    const ArrayPtr found =
        of_texts ? arrays::Truth(std::ranges::any_of(
                       *items, [&](const Object& item) { return HaveSameText(t, left, item); }))
                 : TruthOf(CallLibrary("_objects", "contains", {Definite(right), Definite(left)}));
    result = TruthObject(sign == "in" ? found : Not(found));
  } else {
    result = Binary(sign, left, right);
  }
  if (link + 1 == chain.names.size()) return result;
  if (chain.names.size() > kMaxNesting)
    t.Refuse("more comparisons are chained than the limit of ", kMaxNesting);
  return Choose(
      TruthOf(result), [&] { return Compare(chain, link + 1, right); }, [&] { return result; });
}

}  // namespace reprise::python
