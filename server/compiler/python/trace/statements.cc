// The part of Interpreter that runs statements.
#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

void Interpreter::Execute(const Tree& statement) {
  if (statement.kind == Tree::kBlock) {
    for (size_t k = 0; alive_ && k < statement.children.size(); ++k) Execute(statement[k]);
    return;
  }
  t.Spend();
  const ParsedModule& module = *here_.frame->module;
  t.lines.back() = {module.label, statement.line + module.skipped_lines, statement.source};
  const absl::Cleanup leave = [this] { --depth_; };
  ++depth_;
  Follow([&] { ExecuteOne(statement); });
}

void Interpreter::ExecuteOne(const Tree& statement) {
  switch (statement.kind) {
    case Tree::kAssign: {
      const Object value = Evaluate(statement[0]);
      for (size_t k = 1; k < statement.children.size(); ++k) Assign(statement[k], value);
      return;
    }
    case Tree::kAugmented:
      return Augment(statement);
    case Tree::kIf: {
      // The library asks about kinds and sizes.
      const ArrayPtr condition = Settle(Test(statement[0]), here_.frame->module->built_in);
      const Line line = t.lines.back();
      const auto run = [&](const Tree& block) {
        Execute(block);
        t.lines.back() = line;
      };
      return Fork(condition, [&] { run(statement[1]); }, [&] { run(statement[2]); });
    }
    case Tree::kFor:
    case Tree::kWhile:
      return ExecuteLoop(statement);
    case Tree::kWith:
      if (KindOf(Value(statement[0])) != "record") t.Refuse("`with` takes only np.errstate");
      return Execute(statement[1]);
    case Tree::kBreak:
    case Tree::kContinue:
    case Tree::kReturn: {
      Target* const target = statement.kind == Tree::kBreak      ? here_.breaks
                             : statement.kind == Tree::kContinue ? here_.continues
                                                                 : here_.returns;
      if (target == nullptr)
        t.Refuse("syntax error: it is outside any ",
                 statement.kind == Tree::kReturn ? "function" : "loop");
      if (statement.kind == Tree::kReturn) Set(here_.result, Evaluate(statement[0]));
      if (statement.kind == Tree::kReturn && !t.lines.back().file.empty())
        last_return = t.lines.back();
      return Leave(*target);
    }
    case Tree::kAssert:
      return Fork(
          Settle(Not(Test(statement[0])), here_.frame->module->built_in), [&] { Raise(statement); },
          [] {});
    case Tree::kRaise:
      return Raise(statement);
    case Tree::kDelete:
      return Assign(statement[0], {});
    case Tree::kNonlocal:
      for (std::string_view name : statement.names) {
        const Frame* frame = here_.frame->parent.get();
        while (frame != nullptr && !frame->names.contains(name)) frame = frame->parent.get();
        if (frame == nullptr || !frame->parent)
          t.Refuse("\"", name,
                   "\" belongs to a function that is not part of the program; pass the value in, "
                   "and return it");
      }
      return;
    case Tree::kImport:
    case Tree::kFrom:
      return ExecuteImport(statement);
    case Tree::kFunction:
      return Set(SlotOf(statement.text, /*create=*/true), Define(statement));
    default:
      Evaluate(statement);
  }
}

void Interpreter::ExecuteLoop(const Tree& statement) {
  const bool is_for = statement.kind == Tree::kFor;
  const Object iterable = is_for ? Evaluate(statement[1]) : Object();
  const Line line = t.lines.back();
  const Activation outside = here_;
  Gather([&](Target& breaks) {
    const auto take = [&](const Object& item) {
      const absl::Cleanup leave = [this, before = here_] { here_ = before; };
      t.lines.back() = line;
      if (is_for) Assign(statement[0], item);
      Gather([&](Target& continues) {
        here_.breaks = &breaks;
        here_.continues = &continues;
        Execute(statement.children.end()[-2]);
        t.lines.back() = line;
      });
    };
    const Consumer consumer = {take, false, outside.frame->module->lists_loops,
                               outside.frame->function};
    is_for ? ForEach(iterable, consumer) : While(statement, consumer);
    Execute(statement.children.back());
  });
}

void Interpreter::Raise(const Tree& statement) {
  const Tree& given = statement.children.back();
  const bool is_call = statement.kind == Tree::kRaise && given.kind == Tree::kCall;
  std::string message(statement.kind == Tree::kAssert ? "the assertion has failed"
                      : is_call                       ? given[0].source
                                                      : given.source);
  const Tree& text = is_call ? given.children.back() : given;
  if (here_.frame->module->built_in) {
    message.clear();
    for (const Object& piece : EvaluateAll(std::span(given.children).subspan(1)))
      message += piece.Is<Text>() ? piece.As<Text>()->value : Describe(t, piece);
    if (regions_.size() == here_.regions)
      t.RefuseAs(given[0].text == "ValueError" ? Refusal::kOfSizes : Refusal::kAlways, message);
    t.StopIf(arrays::Truth(true), message);
  } else {
    if (text.kind == Tree::kString || text.kind == Tree::kFormatted) {
      message = is_call ? absl::StrCat(message, ": ", text.text) : text.text;
    } else if (text.kind != Tree::kAbsent && text.source != message) {
      message = given.source;
    }
    t.StopIf(arrays::Truth(true), message, Site::kAborted);
  }
  alive_ = false;
}

// `del` assigns Unbound.
void Interpreter::Assign(const Tree& target, const Object& value) {
  const bool unpacks = target.kind == Tree::kTuple || target.kind == Tree::kList;
  if (target.kind == Tree::kName) {
    const Objects* halves = HalvesOf(value);
    for (const Object& part : halves != nullptr ? std::span(*halves) : std::span(&value, 1)) {
      const NdArray* array = part.As<NdArray>();
      const int symbol = array != nullptr    ? array->storage->symbol
                         : part.Is<Scalar>() ? SymbolUnder(*part.As<Scalar>()->value)
                                             : kNone;
      if (symbol != kNone && t.program.symbols[symbol].name == "temporary" &&
          !here_.frame->module->label.empty())
        t.program.symbols[symbol].name = target.text.substr(0, kMaxNameLength);
    }
    Set(SlotOf(target.source, /*create=*/true), value);
  } else if (value.Is<Unbound>()) {
    if (!unpacks) t.Refuse("a program can delete only variables");
    for (const Tree& inner : target.children) Assign(inner, value);
  } else if (target.kind == Tree::kSubscript) {
    const Object object = Value(target[0]);
    StoreItem(object, Value(target[1]), value);
  } else if (target.kind == Tree::kAttribute &&
             (sealed_before_ == 0 || here_.frame->module->label.empty()) &&
             Value(target[0]).Is<Module>()) {
    const FramePtr module = Import(Value(target[0]).As<Module>()->name);
    if (module->module->built_in) t.Refuse("a built-in module cannot be changed");
    if (const NdArray* array = value.As<NdArray>();
        array != nullptr && IsPrivate(t.program.symbols[array->storage->symbol]))
      t.program.symbols[array->storage->symbol].name = target.text.substr(0, kMaxNameLength);
    const std::string_view name = target.source.substr(target.source.size() - target.text.size());
    Set(module->names.try_emplace(name, NewSlot({}, name)).first->second, value);
  } else if (unpacks) {
    Objects items = ItemsOf(Definite(value));
    const auto star = std::ranges::find(target.children, Tree::kStarred, &Tree::kind);
    const size_t wanted = target.children.size();
    if (star == target.children.end() ? items.size() != wanted : items.size() + 1 < wanted)
      t.RefuseAs(Refusal::kOfSizes, "there are ", items.size(), " values for ", wanted,
                 " variables");
    if (star != target.children.end()) {
      const auto first = items.begin() + (star - target.children.begin());
      const auto end = first + (items.size() + 1 - wanted);
      const Object rest = NewContainer(Container::kList, {first, end});
      items.insert(items.erase(first, end), rest);
    }
    for (size_t k = 0; k < wanted; ++k)
      Assign(target[k].kind == Tree::kStarred ? target[k][0] : target[k], items[k]);
  } else {
    t.Refuse("a program can assign only to variables and to subscripts",
             target.kind == Tree::kAttribute ? "; write x.attribute[:] = ..., or x = x.reshape(...)"
                                             : "");
  }
}

void Interpreter::Augment(const Tree& statement) {
  const Tree& target = statement[0];
  if (target.kind != Tree::kSubscript) {
    const Object old = Value(target);
    const Object value = InPlace(statement.text, old, Value(statement[1]));
    if (target.kind == Tree::kName || KindOf(old) != "array") Assign(target, value);
    return;
  }
  const Object object = Value(target[0]);
  const Object index = Value(target[1]);
  const Object old = Definite(Subscripted(object, index));
  const Object value = InPlace(statement.text, old, Value(statement[1]));
  // A view has been changed in place.
  const bool shown = old.Is<NdArray>() && object.Is<NdArray>() &&
                     old.As<NdArray>()->storage == object.As<NdArray>()->storage;
  if (!shown && !(KindOf(old) == "array" && object.Is<Container>()))
    StoreItem(object, index, value);
}

}  // namespace reprise::python
