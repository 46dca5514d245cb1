#include "server/compiler/python/description_script.h"

#include <utility>

#include "server/compiler/check/check.h"
#include "server/compiler/passes/pipeline.h"
#include "server/compiler/python/node_statements.h"

namespace reprise::python {
namespace {

class DescriptionScript : public Script {
 public:
  DescriptionScript(v1::Graph graph, SourceMap source, ParsedModules modules,
                    v1::Signature signature)
      : graph_(std::move(graph)), source_(std::move(source)), modules_(std::move(modules)) {
    signature_ = std::move(signature);
  }

  absl::StatusOr<Specialised> Specialise(const Givens& givens, ProgramLibrary& library,
                                         bool) const override {
    NodeStatements statements(modules_, givens, library);
    Specialised out = {{}, signature_};
    out.signature.clear_written();
    ASSIGN_OR_RETURN(out.program, Check(graph_, source_, library, &statements));
    return out;
  }

 private:
  const v1::Graph graph_;
  const SourceMap source_;
  const ParsedModules modules_;
};

}  // namespace

absl::StatusOr<Described> LoadDescription(const v1::Graph& graph, const SourceMap& source,
                                          ProgramLibrary& library) {
  ParsedModules modules;
  try {
    modules = ParseSources(graph);
  } catch (const Refusal& refusal) {
    return Invalid(refusal.message);
  }
  const Givens none;
  NodeStatements statements(modules, none, library);
  absl::StatusOr<Program> checked = Check(graph, source, library, &statements);
  if (!checked.ok() && !statements.needs_sizes) return checked.status();
  v1::Signature signature;
  signature.set_name(graph.name());
  *signature.mutable_params() = graph.params();
  *signature.mutable_buffers() = graph.buffers();
  if (checked.ok() && !statements.used)
    return Specialised{*std::move(checked), std::move(signature)};
  if (checked.ok()) {
    const std::shared_ptr<const SettledProgram> settled = Settle(*std::move(checked));
    signature.mutable_warnings()->Assign(settled->warnings.begin(), settled->warnings.end());
    for (const Symbol& symbol : settled->symbols) {
      if (symbol.role == Symbol::kBuffer && symbol.written) signature.add_written(symbol.name);
    }
  }
  return std::make_shared<DescriptionScript>(graph, source, std::move(modules),
                                             std::move(signature));
}

}  // namespace reprise::python
