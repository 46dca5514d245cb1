// The part of Interpreter that evaluates expressions.
#include <algorithm>
#include <iterator>
#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "server/base/suggest.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/conversions.h"
#include "server/compiler/python/arrays/memory.h"
#include "server/compiler/python/arrays/python_integers.h"
#include "server/compiler/python/syntax/parser.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

Object Interpreter::EvaluateIn(const FramePtr& frame, const Tree& expression) {
  const absl::Cleanup leave = [this, outer = std::exchange(here_.frame, frame)] {
    here_.frame = outer;
  };
  return Value(expression);
}

Object Interpreter::Evaluate(const Tree& expression) {
  t.Spend();
  const absl::Cleanup leave = [this] { --depth_; };
  if (++depth_ > kMaxEvaluationDepth)
    t.RefuseAs(Refusal::kOfSizes,
               "through its calls, the program is nested deeper than the limit of ",
               kMaxEvaluationDepth);
  return EvaluateOne(expression);
}

Objects Interpreter::EvaluateAll(std::span<const Tree> expressions) {
  Objects values;
  for (const Tree& expression : expressions) {
    if (expression.kind != Tree::kStarred) {
      values.push_back(Evaluate(expression));
      continue;
    }
    std::ranges::move(ItemsOf(Value(expression[0])), std::back_inserter(values));
    if (values.size() > kMaxItems)
      t.Refuse("there are more items than the limit of ", kMaxItems, "; use an array");
  }
  return values;
}

Object Interpreter::EvaluateOne(const Tree& e) {
  switch (e.kind) {
    case Tree::kAbsent:
      return {None()};
    case Tree::kName:
      return Lookup(e);
    case Tree::kNumber:
      return ParseNumber(t, e.text);
    case Tree::kString:
    case Tree::kFormatted:
      t.Spend(e.text.size() / 256);
      return {Text{e.text, e.kind == Tree::kString}};
    case Tree::kEllipsis:
      return {Ellipsis()};
    case Tree::kUnary:
      return e.text == "not" ? TruthObject(Test(e)) : Unary(e.text, Value(e[0]));
    case Tree::kBinary: {
      Object left = Evaluate(e[0]);
      const auto right = [&] { return Evaluate(e[1]); };
      if (e.text == "and") return Choose(TruthOf(left), right, [&] { return left; });
      if (e.text == "or") return Choose(TruthOf(left), [&] { return left; }, right);
      return Binary(e.text, left, right());
    }
    case Tree::kComparison:
      return Compare(e, 0, Evaluate(e[0]));
    case Tree::kConditional:
      return Choose(Test(e[0]), [&] { return Evaluate(e[1]); }, [&] { return Evaluate(e[2]); });
    case Tree::kCall:
      return EvaluateCall(e);
    case Tree::kAttribute:
      return Attribute(Value(e[0]), e.text);
    case Tree::kSubscript: {
      const Object object = Value(e[0]);
      return Subscripted(object, Value(e[1]));
    }
    case Tree::kSlice:
    case Tree::kTuple:
      return TupleObject(t, EvaluateAll(e.children),
                         e.kind == Tree::kSlice ? Tuple::kSlice : Tuple::kPlain);
    case Tree::kList:
      return NewContainer(Container::kList, EvaluateAll(e.children));
    case Tree::kDict: {
      Objects entries;
      for (const Tree& entry : e.children) {
        if (entry.kind == Tree::kStarred) {
          std::ranges::move(ItemsOf(Call(Attribute(Value(entry[0]), "items"), {})),
                            std::back_inserter(entries));
        } else {
          entries.push_back(Evaluate(entry));
        }
      }
      return NewContainer(Container::kDict, std::move(entries));
    }
    case Tree::kComprehension: {
      Object generator = Generate(e);
      return e.text == "(" ? generator
                           : NewContainer(e.text == "[" ? Container::kList : Container::kDict,
                                          ItemsOf(generator));
    }
    case Tree::kNamed: {
      Object value = Evaluate(e[1]);
      Assign(e[0], value);
      return value;
    }
    case Tree::kFunction:
      return Define(e);
    default:
      t.Refuse(e.kind == Tree::kUnsupported || e.kind == Tree::kInvalid
                   ? e.text
                   : "syntax error: it cannot stand here");
  }
}

Object Interpreter::Generate(const Tree& comprehension) {
  const auto frame =
      std::make_shared<Frame>(Frame{{}, here_.frame, here_.frame->module, here_.frame->function});
  std::vector<std::string_view> names;
  for (const Tree& clause : comprehension.children) {
    if (clause.kind == Tree::kFor) AddTargetNames(clause[0], names);
  }
  for (std::string_view name : names) frame->names[name] = NewSlot({}, name);
  const SlotPtr source = NewSlot(Value(comprehension[1][1]), "a generator");
  if (comprehension.text == "(") {
    frames_.insert(frames_.end(), {frame, here_.frame});
    contents_.push_back(source);
  }
  return {Generator{&comprehension, frame, source}};
}

SlotPtr Interpreter::SlotOf(std::string_view name, bool create) {
  Frame* frame = here_.frame.get();
  for (;; frame = frame->parent.get()) {
    if (const auto found = frame->names.find(name); found != frame->names.end())
      return found->second;
    if (!frame->parent) break;
  }
  if (create) return frame->names[name] = NewSlot({}, name);
  const auto& built_in = imported_.at("_builtins")->names;
  const auto found = built_in.find(name);
  return found == built_in.end() || name.starts_with('_') ? nullptr : found->second;
}

Object Interpreter::Lookup(const Tree& name) {
  if (name.text == "None") return {None()};
  if (name.text == "True" || name.text == "False") return TruthObject(name.text == "True");
  const SlotPtr slot = SlotOf(name.text, /*create=*/false);
  if (!slot) {
    std::vector<std::string_view> names;
    for (const Frame* frame = here_.frame.get(); frame != nullptr; frame = frame->parent.get())
      std::ranges::copy(std::views::keys(frame->names), std::back_inserter(names));
    t.Refuse("the name ", Quoted(name.text), " is not defined, or is a built-in that programs lack",
             DidYouMean(name.text, names));
  }
  if (const Poison* poison = slot->value.As<Poison>()) t.RefuseAs(poison->kind, poison->why);
  const Maybe* maybe = slot->value.As<Maybe>();
  if (slot->value.Is<Unbound>() || (maybe != nullptr && maybe->otherwise == Maybe::kUnbound)) {
    const std::string message = Quoted(name.text) + " is read before it is assigned";
    // A later trace of a loop may find it assigned by the pass before.
    if (maybe == nullptr && (loops_.empty() || regions_.size() <= loop_regions_)) t.Refuse(message);
    t.StopIf(maybe != nullptr ? Not(maybe->present) : arrays::Truth(true), message);
    if (maybe == nullptr) throw NeverReturns();
    Set(slot, Object(*maybe->value));
  } else if (maybe != nullptr && maybe->otherwise == Maybe::kOtherKind) {
    Set(slot, Definite(slot->value, /*none_too=*/false));
  }
  return slot->value;
}

Object Interpreter::Definite(Object object, bool none_too) {
  for (const Maybe* maybe;
       (maybe = object.As<Maybe>()) != nullptr && (none_too || maybe->otherwise != Maybe::kNone);) {
    for (const Header* header : loops_) {
      if (maybe->otherwise == Maybe::kOtherKind && header->loop == maybe->loop && !header->peeled)
        throw FirstPassDiffers{maybe->loop};
    }
    t.StopIf(Not(maybe->present),
             maybe->otherwise == Maybe::kNone
                 ? "a value that is needed here is None"
                 : "the loop before this has made no pass, so a variable has not got the type and "
                   "shape that the loop gives it; give it those before the loop");
    object = Object(*maybe->value);
  }
  return object;
}

ArrayPtr Interpreter::Test(const Tree& e) {
  if (e.kind == Tree::kUnary && e.text == "not") return Not(Test(e[0]));
  if (e.kind != Tree::kBinary || (e.text != "and" && e.text != "or")) return TruthOf(Evaluate(e));
  const ArrayPtr left = Test(e[0]);
  return TruthOf(Choose(
      e.text == "and" ? left : Not(left), [&] { return TruthObject(Test(e[1])); },
      [&] { return TruthObject(e.text == "or"); }));
}

ArrayPtr Interpreter::TruthOf(const Object& given) {
  const Object object = Definite(given, /*none_too=*/false);
  if (const Scalar* scalar = object.As<Scalar>()) {
    if (t.watch && scalar->is_float()) t.watch(scalar->value, arrays::Truth(true));
    return t.Settled(Converted(t, *scalar, Type::kBool));
  }
  if (const Maybe* maybe = object.As<Maybe>())
    return TruthOf(Choose(
        maybe->present, [&] { return TruthObject(TruthOf(*maybe->value)); },
        [] { return TruthObject(false); }));
  return TruthOf(CallLibrary("_objects", "truth", {object}));
}

Object Interpreter::Attribute(const Object& object, const std::string& name) {
  if (const Module* module = object.As<Module>()) {
    Object value = AttributeOf(*module, name);
    if (const Poison* poison = value.As<Poison>()) t.RefuseAs(poison->kind, poison->why);
    return value;
  }
  if (const Container* record = object.As<Container>();
      record != nullptr &&
      (record->tag == Container::kRecord || record->tag == Container::kIterate)) {
    const Object* value = Find(*record, {Text{name}});
    if (value != nullptr && value->Is<Poison>())
      t.Refuse(Quoted(name), ": ", value->As<Poison>()->why);
    if (value != nullptr) return *value;
  }
  return CallLibrary("_methods", "attribute", {object, {Text{name}}});
}

}  // namespace reprise::python
