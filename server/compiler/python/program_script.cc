#include "server/compiler/python/program_script.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "server/base/status.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/python/draft/passes.h"
#include "server/compiler/python/entry.h"
#include "server/compiler/python/results.h"

namespace reprise::python {
namespace {

template <typename Work>
absl::Status Refusing(const Work& work) {
  try {
    work();
    return absl::OkStatus();
  } catch (const Refusal& refusal) {
    return Invalid(refusal.message);
  }
}

bool Mentions(const Tree& function, std::string_view name) {
  bool found = false;
  VisitTree(function, [&](const Tree& part) {
    Budget::Spend(1 + part.names.size());
    found |= part.kind == Tree::kName
                 ? part.text == name
                 : part.kind != Tree::kFunction && std::ranges::count(part.names, name) > 0;
  });
  return found;
}

class ProgramScript : public Script {
 public:
  static absl::StatusOr<std::shared_ptr<const Script>> Load(const v1::Graph& graph,
                                                            ProgramLibrary& library);
  absl::StatusOr<Specialised> Specialise(const Givens& givens, ProgramLibrary& library,
                                         bool partial) const override;

 private:
  // Both throw Refusal.
  void FindEntry(const v1::Graph& graph);
  Specialised Trace(const Givens& givens, ProgramLibrary& library, bool partial,
                    bool only_declare) const;

  ParsedModules modules_;
  std::string module_;
  std::string function_;
};

void ProgramScript::FindEntry(const v1::Graph& graph) {
  const size_t colon = graph.entry().rfind(':');
  module_ = graph.entry().substr(0, colon);
  if (!modules_.contains(module_))
    throw Refusal{absl::StrCat("the entry is in the module ", Quoted(module_),
                               ", which is not among the sources")};
  const ParsedModule& module = *modules_.at(module_);
  std::map<std::string_view, const Tree*> functions;
  for (const Tree& statement : module.tree.children) {
    if (statement.kind == Tree::kFunction && !statement.text.empty())
      functions[statement.text] = &statement;
    if (statement.kind == Tree::kInvalid)
      throw Refusal{absl::StrCat(module.label, ":", statement.line + module.skipped_lines, ": ",
                                 statement.text)};
  }
  function_ = colon != std::string::npos ? graph.entry().substr(colon + 1) : module_;
  if (colon == std::string::npos && !functions.contains(function_)) {
    std::vector<std::string_view> roots;
    for (const auto& [name, tree] : functions) {
      if (std::ranges::none_of(functions, [&](const auto& other) {
            return other.first != name && Mentions(*other.second, name);
          }))
        roots.push_back(name);
    }
    if (roots.size() != 1) {
      roots.resize(std::min<size_t>(roots.size(), 8));
      throw Refusal{absl::StrCat(module.label, ": it is not clear which function to run",
                                 roots.empty() ? "" : " of ", absl::StrJoin(roots, ", "),
                                 "; name one, as in ", module.label, ":FUNCTION")};
    }
    function_ = roots[0];
  }
  if (!functions.contains(function_)) return;
  VisitTree(*functions.at(function_), [&](const Tree& part) {
    if (part.kind == Tree::kInvalid)
      throw Refusal{
          absl::StrCat(module.label, ":", part.line + module.skipped_lines, ": ", part.text)};
  });
}

absl::StatusOr<std::shared_ptr<const Script>> ProgramScript::Load(const v1::Graph& graph,
                                                                  ProgramLibrary& library) {
  if (!graph.params().empty() || !graph.buffers().empty() || !graph.nodes().empty() ||
      !graph.modules().empty())
    return Invalid(
        "a graph with an entry is a program, and has no params, buffers, modules or nodes");
  auto script = std::make_shared<ProgramScript>();
  RETURN_IF_ERROR(Refusing([&] {
    script->modules_ = ParseSources(graph);
    script->FindEntry(graph);
    script->signature_ = script->Trace({}, library, true, /*only_declare=*/true).signature;
    try {
      if (std::ranges::all_of(script->signature_.open(), [&](const std::string& name) {
            return std::ranges::count(script->signature_.params(), name, &v1::Param::name) > 0;
          })) {
        const Specialised whole = script->Trace({}, library, true, false);
        *script->signature_.mutable_warnings() = whole.signature.warnings();
        for (const v1::Buffer& buffer : script->signature_.buffers()) {
          if (whole.program.symbols[whole.program.inputs.at(std::string(buffer.name()))].written)
            script->signature_.add_written(buffer.name());
        }
      }
    } catch (const Refusal& refusal) {
      if (refusal.kind == Refusal::kAlways) throw;
    }
  }));
  if (!graph.name().empty()) script->signature_.set_name(graph.name());
  return script;
}

Specialised ProgramScript::Trace(const Givens& givens, ProgramLibrary& library, bool partial,
                                 bool only_declare) const {
  std::vector<std::string> imports = {module_};
  const int64_t held = Budget::held();
  for (bool settles = false;; Budget::Release(Budget::held() - held)) {
    Specialised out;
    Scope::TemporaryTypes types;
    Scope scope(out.program, types);
    Tracer tracer(scope);
    SetFindings(tracer, givens);
    Interpreter interpreter(tracer, modules_, library, settles);
    try {
      tracer.Here();
      for (const std::string& name : imports) interpreter.Import(name);
      interpreter.SealModules();
      Entry entry(interpreter, module_, function_, givens, partial);
      out.signature = entry.signature();
      if (only_declare) return out;
      RunAndExport(interpreter, entry, out.signature);
      out.program.name = signature_.name().empty() ? function_ : signature_.name();
      out.signature.set_name(out.program.name);
      out.program.nodes = NodesOf(tracer);
      scope.UniteDims();
      out.signature.mutable_warnings()->Assign(out.program.warnings.begin(),
                                               out.program.warnings.end());
      return out;
    } catch (const ModuleIsNeeded& needed) {
      imports.push_back(needed.name);
    } catch (const Refusal& refusal) {
      // A second try decides each condition and count that the arguments can.
      if (settles || !interpreter.could_settle || refusal.kind == Refusal::kPastLimit) throw;
      settles = true;
    }
  }
}

absl::StatusOr<Specialised> ProgramScript::Specialise(const Givens& givens, ProgramLibrary& library,
                                                      bool partial) const {
  Specialised out;
  RETURN_IF_ERROR(Refusing([&] { out = Trace(givens, library, partial, false); }));
  return out;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Script>> LoadProgram(const v1::Graph& graph,
                                                          ProgramLibrary& library) {
  return ProgramScript::Load(graph, library);
}

}  // namespace reprise::python
