// The part of Interpreter that runs modules.
#include <algorithm>
#include <iterator>
#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "server/base/suggest.h"
#include "server/compiler/ir/limits.h"
#include "server/compiler/python/syntax/parser.h"
#include "server/compiler/python/trace/interpreter.h"

namespace reprise::python {

Interpreter::Interpreter(Tracer& tracer, const ParsedModules& modules,
                         ProgramLibrary& given_library, bool settles)
    : t(tracer), library(given_library), modules_(modules), settles_(settles) {
  const FramePtr core = imported_["_core"] =
      std::make_shared<Frame>(Frame{{}, nullptr, BuiltInModules().at("_builtins").get()});
  for (const std::span<const Intrinsic> table :
       {ObjectIntrinsics(), ArrayIntrinsics(), OperationIntrinsics()}) {
    for (const Intrinsic& intrinsic : table)
      core->names[intrinsic.name] = NewSlot({&intrinsic}, intrinsic.name);
  }
  Import("_builtins");
  for (const auto& [name, module] : BuiltInModules()) Import(name);
}

Interpreter::~Interpreter() {
  for (const auto& [name, frame] : imported_) frames_.push_back(frame);
  for (const FramePtr& frame : frames_) {
    for (const auto& [name, slot] : frame->names) slot->value = {};
  }
  for (const SlotPtr& slot : contents_) slot->value = {};
}

void Interpreter::SealModules() {
  sealed_before_ = time_;
  t.first_writable = t.program.symbols.size();
}

FramePtr Interpreter::Import(const std::string& name) {
  if (const auto known = imported_.find(name); known != imported_.end()) return known->second;
  const bool built_in = BuiltInModules().contains(name);
  if (!built_in && !modules_.contains(name)) t.Refuse("there is no module ", Quoted(name));
  if (here_.returns != nullptr || !regions_.empty()) throw ModuleIsNeeded{name};
  const ParsedModule& module = *(built_in ? BuiltInModules() : modules_).at(name);
  FramePtr frame = imported_[name] = std::make_shared<Frame>(Frame{{}, nullptr, &module, "module"});
  frame->names["__name__"] = NewSlot({Text{name == "__main__" ? "main" : name}}, "__name__");
  const absl::Cleanup leave = [this, outer = std::exchange(here_, {frame})] {
    here_ = outer;
    t.lines.pop_back();
  };
  if (t.lines.emplace_back(); t.lines.size() > kMaxCallDepth)
    t.Refuse("imports are nested deeper than the limit of ", kMaxCallDepth);
  for (const Tree& statement : module.tree.children) {
    ExecuteInModule(statement);
    if (!alive_) t.Refuse("importing the module always fails");
  }
  return frame;
}

// A statement that cannot be compiled matters only if something needs its names, unless it may have
// changed an array, a list or another variable.
void Interpreter::ExecuteInModule(const Tree& statement) {
  if (here_.frame->module->built_in || statement.kind == Tree::kImport ||
      statement.kind == Tree::kFrom || statement.kind == Tree::kInvalid)
    return Execute(statement);
  const size_t items = t.items->size();
  try {
    Execute(statement);
  } catch (const Refusal& refusal) {
    std::vector<std::string_view> mentioned;
    std::vector<std::string_view> bound;
    AddBoundNames(statement, bound);
    VisitTree(statement, [&](const Tree& part) {
      if (part.kind == Tree::kName) mentioned.push_back(part.source);
      if (part.kind != Tree::kUnsupported) return;
      mentioned.insert(mentioned.end(), part.names.begin(), part.names.end());
      std::ranges::copy_if(part.names, std::back_inserter(bound), [&](std::string_view name) {
        const SlotPtr slot = SlotOf(name, /*create=*/false);
        return !slot || (here_.frame->names.contains(name) && !slot->value.Is<Module>());
      });
    });
    const auto can_change = [&](std::string_view name) {
      const auto found = here_.frame->names.find(name);
      if (found == here_.frame->names.end())
        return modules_.contains(name) || name == "globals" || name == "vars" || name == "locals" ||
               name == "exec";
      const Object& value = found->second->value;
      if (const Module* module = value.As<Module>()) return modules_.contains(module->name);
      return value.Is<NdArray>() || value.Is<Container>() || value.Is<Tuple>() ||
             (value.Is<Closure>() && !value.As<Closure>()->frame->module->built_in);
    };
    if (refusal.kind == Refusal::kPastLimit ||
        (statement.kind != Tree::kFunction && std::ranges::any_of(mentioned, can_change)))
      throw;
    t.items->resize(items);
    alive_ = true;
    for (std::string_view name : bound)
      Set(SlotOf(name, /*create=*/true),
          {Poison{absl::StrCat(Quoted(name), " comes from ", refusal.message)}});
  }
}

Object Interpreter::AttributeOf(const Module& module, const std::string& name) {
  const bool own = here_.frame->module->built_in;
  const std::string inner = module.name.empty() ? name : absl::StrCat(module.name, ".", name);
  const std::string file(own && module.name.starts_with('_') ? module.name
                                                             : BuiltInName(module.name));
  const bool known = !file.empty() || modules_.contains(module.name);
  const FramePtr frame = known ? Import(file.empty() ? module.name : file) : nullptr;
  if (known && (own || file.empty() || !name.starts_with('_'))) {
    if (const auto found = frame->names.find(name); found != frame->names.end())
      return Definite(found->second->value);
  }
  const auto below = modules_.lower_bound(inner);
  if (!BuiltInName(inner).empty() ||
      (below != modules_.end() && (below->first == inner || below->first.starts_with(inner + "."))))
    return {Module{inner}};
  if (!known)
    return {Poison{absl::StrCat("programs cannot use the module ", Quoted(module.name),
                                "; they have numpy, math, scipy.special, scipy.linalg, reprise, "
                                "and the files beside their own")}};
  return {
      Poison{absl::StrCat(file.empty() ? "there is no " : "programs lack ", Quoted(inner),
                          DidYouMean(name, std::views::keys(frame->names)),
                          file.empty() ? ""
                                       : "; docs/programs.md lists what they have, and anything "
                                         "else can be computed outside and passed in")}};
}

void Interpreter::ExecuteImport(const Tree& statement) {
  const Module module = {AbsoluteName(*here_.frame->module, statement.text)};
  if (modules_.contains(module.name) && BuiltInName(module.name).empty()) Import(module.name);
  if (statement.kind == Tree::kImport) {
    std::vector<std::string_view> bound;
    AddBoundNames(statement, bound);
    return Set(SlotOf(bound[0], /*create=*/true),
               {statement.names.empty() ? Module{std::string(bound[0])} : module});
  }
  for (size_t k = 0; k < statement.names.size(); k += 2) {
    if (statement.names[k] != "*") {
      Set(SlotOf(statement.names[k + 1], /*create=*/true),
          AttributeOf(module, std::string(statement.names[k])));
      continue;
    }
    const bool own = here_.frame->module->built_in;
    const std::string file(own ? module.name : BuiltInName(module.name));
    if (file.empty() && !modules_.contains(module.name))
      t.Refuse(AttributeOf(module, "*").As<Poison>()->why);
    const auto names = Import(file.empty() ? module.name : file)->names;
    if (names.contains("__all__")) {
      for (const Object& listed : ItemsOf(names.at("__all__")->value)) {
        const auto found = listed.Is<Text>() ? names.find(listed.As<Text>()->value) : names.end();
        if (found != names.end()) Set(SlotOf(found->first, /*create=*/true), found->second->value);
      }
      continue;
    }
    for (const auto& [name, slot] : names) {
      if (!name.starts_with('_') && (file.empty() || !slot->value.Is<Poison>()))
        Set(SlotOf(name, /*create=*/true), slot->value);
    }
  }
}

Object Interpreter::CallLibrary(std::string_view module, std::string_view function,
                                Objects arguments) {
  return Call(Import(std::string(module))->names.at(function)->value, std::move(arguments));
}

}  // namespace reprise::python
