// The part of Interpreter that defines functions, and inlines their calls.
#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "absl/cleanup/cleanup.h"
#include "server/base/suggest.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/arrays/views.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {
namespace {

bool AllKeepCOrder(const Objects& objects, int depth = 0) {
  return std::ranges::all_of(objects, [&](const Object& object) {
    if (HalvesOf(object) != nullptr) return AllKeepCOrder(*HalvesOf(object), depth);
    if (const NdArray* array = object.As<NdArray>())
      return array->rank() < 2 || KeepsCOrder(*array);
    const Objects* items =
        object.Is<Tuple>() || KindOf(object) == "list" ? SequenceIn(object) : nullptr;
    return items == nullptr || depth > 0 || AllKeepCOrder(*items, depth + 1);
  });
}

}  // namespace

Object Interpreter::Define(const Tree& function) {
  Objects decorators = EvaluateAll(std::span(function.children).subspan(2));
  Objects defaults;
  for (const Tree& parameter : function[0].children) {
    defaults.push_back(parameter[0].kind != Tree::kAbsent ? Evaluate(parameter[0]) : Object());
  }
  if (frames_.empty() || frames_.back() != here_.frame) frames_.push_back(here_.frame);
  Object defined = {
      Closure{&function, here_.frame, std::make_shared<const Objects>(std::move(defaults))}};
  for (; !decorators.empty(); decorators.pop_back()) defined = Call(decorators.back(), {defined});
  return defined;
}

Object Interpreter::EvaluateCall(const Tree& call) {
  const Object function = Value(call[0]);
  Objects arguments;
  Keywords keywords;
  for (const Tree& argument : std::span(call.children).subspan(1)) {
    if (argument.kind == Tree::kKeyword) {
      keywords.emplace_back(argument.text, Evaluate(argument[0]));
    } else if (argument.kind == Tree::kStarred && argument.text == "**") {
      const Object entries = Value(argument[0]);
      for (const Object& key : ItemsOf(entries)) {
        if (!key.Is<Text>()) t.Refuse("a keyword is a string, not ", Describe(t, key));
        keywords.emplace_back(key.As<Text>()->value, Subscripted(entries, key));
      }
    } else if (const Closure* closure = function.As<Closure>();
               argument.kind == Tree::kComprehension && argument.text == "[" &&
               closure != nullptr && closure->frame == imported_.at("_builtins") &&
               closure->tree->text == "sum") {
      // It needs no list, so the loop need not be unrolled.
      arguments.push_back(Generate(argument));
    } else {
      std::ranges::move(EvaluateAll({&argument, 1}), std::back_inserter(arguments));
    }
  }
  return Call(function, std::move(arguments), std::move(keywords));
}

Object Interpreter::Call(const Object& given, Objects arguments, Keywords keywords) {
  const Object function = Definite(given);
  if (const Closure* closure = function.As<Closure>())
    return CallClosure(*closure, std::move(arguments), std::move(keywords));
  if (const auto* intrinsic = function.As<const Intrinsic*>()) {
    for (Object& argument : arguments) argument = Definite(argument);
    if (std::ranges::count(ArrayIntrinsics(), (*intrinsic)->name, &Intrinsic::name) > 0 &&
        HasComplex(t, arguments)) {
      if (!Import("_complex")->names.contains((*intrinsic)->name))
        t.Refuse("in a program, this takes no complex numbers; use abs(), .real or .imag");
      return CallLibrary("_complex", (*intrinsic)->name, std::move(arguments));
    }
    // The library leaves it to these to find that an argument is of the wrong kind.
    try {
      return (*intrinsic)->run(*this, arguments);
    } catch (const std::bad_variant_access&) {
      t.Refuse("an argument is of a kind that this function does not take");
    } catch (const std::bad_optional_access&) {
      t.Refuse("an argument must be a constant");
    } catch (const std::out_of_range&) {
      t.Refuse("the axes do not suit the array");
    }
  }
  if (function.Is<DataType>() && keywords.empty()) {
    arguments.insert(arguments.begin(), function);
    return CallLibrary("_objects", "construct", std::move(arguments));
  }
  const Object* call =
      KindOf(function) == "record" ? Find(*function.As<Container>(), {Text{"__call__"}}) : nullptr;
  if (call == nullptr) t.Refuse(Describe(t, function), " cannot be called like this");
  return Call(*call, std::move(arguments), std::move(keywords));
}

void Interpreter::BindArguments(const Closure& closure, Objects arguments, Keywords keywords,
                                Frame& frame) {
  const std::vector<Tree>& parameters = (*closure.tree)[0].children;
  const bool built_in = frame.module->built_in;
  const std::string name = built_in                     ? "in a program, this function"
                           : closure.tree->text.empty() ? "the lambda"
                                                        : Quoted(closure.tree->text);
  t.Spend(parameters.size() * (1 + keywords.size() / 16) + closure.tree->names.size() / 4);
  size_t next = 0;
  std::vector<std::string_view> names;
  std::string_view missing;
  for (size_t k = 0; k < parameters.size(); ++k) {
    const std::string_view text = parameters[k].text;
    const std::string_view own = text.substr(std::min(text.find_first_not_of('*'), text.size()));
    const auto keyword = std::ranges::find(keywords, text, &Keywords::value_type::first);
    Object value = (*closure.defaults)[k];
    if (text.starts_with("**")) {
      Objects entries;
      for (auto& [key, entry] : std::exchange(keywords, {}))
        entries.push_back(TupleObject(t, {{Text{key}}, entry}));
      value = NewContainer(Container::kDict, std::move(entries));
    } else if (text == "*") {
      if (next < arguments.size()) break;
      continue;
    } else if (text.starts_with('*')) {
      value = TupleObject(t, {arguments.begin() + next, arguments.end()});
      next = arguments.size();
    } else if (next < arguments.size()) {
      if (keyword != keywords.end()) t.Refuse(name, " is given ", Quoted(own), " twice");
      value = std::move(arguments[next++]);
    } else if (keyword != keywords.end()) {
      value = std::move(keyword->second);
      keywords.erase(keyword);
    }
    if (value.Is<Unbound>() && missing.empty()) missing = own;
    frame.names[names.emplace_back(own)] = NewSlot(std::move(value), own);
  }
  if (next < arguments.size())
    t.Refuse(name, " takes ", next, " arguments by position, not ", arguments.size());
  if (!keywords.empty())
    t.Refuse(name, " has no parameter ", Quoted(keywords[0].first),
             DidYouMean(keywords[0].first, names));
  if (!missing.empty()) t.Refuse(name, " needs the argument ", Quoted(missing));
  for (std::string_view local : closure.tree->names) {
    if (!frame.names.contains(local)) frame.names[local] = NewSlot({}, local);
  }
}

Object Interpreter::CallClosure(const Closure& closure, Objects arguments, Keywords keywords) {
  const Tree& tree = *closure.tree;
  const bool built_in = closure.frame->module->built_in;
  const bool enters_library = built_in && (!here_.frame || !here_.frame->module->built_in);
  const bool in_c_order = !enters_library || AllKeepCOrder(arguments);
  const int first_symbol = t.program.symbols.size();
  const SlotPtr result = NewSlot({None()}, "the value returned");
  {
    const absl::Cleanup leave = [this, built_in, outer = here_, lines = t.lines.size()] {
      here_ = outer;
      calls_ -= !built_in;
      t.lines.resize(lines);
    };
    calls_ += built_in ? 0 : 1;
    if (calls_ > kMaxCallDepth)
      t.RefuseAs(Refusal::kOfSizes, "calls are nested deeper than the limit of ", kMaxCallDepth,
                 "; recursion must end by constants or sizes, and otherwise be written as a loop");
    auto frame =
        std::make_shared<Frame>(Frame{{},
                                      closure.frame,
                                      closure.frame->module,
                                      tree.text.empty() ? closure.frame->function : tree.text});
    BindArguments(closure, std::move(arguments), std::move(keywords), *frame);
    t.lines.emplace_back();
    Gather([&](Target& returns) {
      callers_.push_back(frame.get());
      const absl::Cleanup returned = [this] { callers_.pop_back(); };
      here_ = {std::move(frame), result,  &returns,
               nullptr,          nullptr, enters_library ? regions_.size() : here_.regions};
      Execute(tree[1]);
      here_.frame = nullptr;  // so that its variables need no joining
      t.lines.back() = {closure.frame->module->label,
                        tree.line + closure.frame->module->skipped_lines, tree.source};
    });
  }
  if (!alive_) throw NeverReturns();
  if (const Poison* poison = result->value.As<Poison>()) t.RefuseAs(poison->kind, poison->why);
  // NumPy lays most results out like their operands.
  const Objects* halves = HalvesOf(result->value);
  for (const Object& part :
       halves != nullptr ? std::span(*halves) : std::span<const Object>(&result->value, 1)) {
    if (const NdArray* array = part.As<NdArray>();
        array != nullptr && !in_c_order && array->storage->symbol >= first_symbol &&
        array->storage->shape.size() > 1 && !array->storage->in_c_order.has_value())
      array->storage->in_c_order = false;
  }
  return result->value;
}

}  // namespace reprise::python
