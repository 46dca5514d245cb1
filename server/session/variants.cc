#include "server/session/variants.h"

#include <algorithm>
#include <utility>

#include "server/base/status.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/passes/pipeline.h"
#include "server/ops/registry.h"
#include "server/session/graph_budget.h"

namespace reprise {
namespace {

constexpr size_t kMostVariants = 16;

python::Given GivenOf(const Buffer& buffer) {
  const SparsePattern* pattern = buffer.pattern();
  return {.number = std::nullopt,
          .type = buffer.type(),
          .sparse = pattern != nullptr,
          .shape = {buffer.stored_shape(), pattern != nullptr ? pattern->nonzeros() : 0}};
}

python::Givens GivensOf(const Binding& before, const std::vector<Argument>& arguments) {
  python::Givens givens;
  for (const auto& [name, number] : before.numbers) givens[name] = {number, /*earlier=*/true};
  for (const auto& [name, bound] : before.buffers) {
    if (bound.buffer && !bound.own) givens[name] = GivenOf(*bound.buffer);
  }
  for (const auto& [name, value, set_up] : arguments) {
    const Number* number = std::get_if<Number>(&value);
    givens[name] = number != nullptr ? python::Given{*number}
                                     : GivenOf(*std::get<std::shared_ptr<Buffer>>(value));
  }
  return givens;
}

}  // namespace

std::unique_ptr<ProgramLibrary> LibraryOf(const Environment& environment) {
  return NewLibrary(environment.backend.info().limits, environment.options.tuning);
}

void PlanGraph(const SessionOptions& options, Program checked, Graph& graph) {
  const std::shared_ptr<const SettledProgram> program = Settle(std::move(checked));
  for (const Symbol& symbol : program->symbols) {
    if (symbol.role == Symbol::kBuffer && symbol.written) graph.signature.add_written(symbol.name);
  }
  graph.signature.mutable_warnings()->Assign(program->warnings.begin(), program->warnings.end());
  const int64_t program_bytes = Budget::held();
  graph.plan = std::make_shared<const Plan>(MakePlan(
      program, {.fuse = options.fuse, .repack = options.repack, .tuning = options.tuning}));
  graph.plan_bytes = Budget::held() - program_bytes;
}

absl::StatusOr<std::shared_ptr<const Graph>> VariantOf(Session& session,
                                                       const std::shared_ptr<Graph>& graph,
                                                       const Binding& before,
                                                       const std::vector<Argument>& arguments,
                                                       bool partial) {
  if (!graph->script) return graph;
  const python::Givens givens = GivensOf(before, arguments);
  const std::string key = graph->script->KeyOf(givens);
  auto& variants = graph->variants;
  const auto found = std::ranges::find_if(variants, [&](const auto& variant) {
    const Program& program = *variant.second->plan->program;
    if (variant.first != key || (program.guards.empty() && program.derived.empty()))
      return variant.first == key;
    return !absl::IsAborted(
        Bind(*variant.second->plan, before, arguments, /*partial=*/true).status());
  });
  if (found != variants.end()) {
    std::rotate(variants.begin(), found, found + 1);
    return variants.front().second;
  }

  auto made = std::make_shared<Graph>();
  made->text_bytes = graph->text_bytes + kBytesOfInlining;
  int64_t kept = 0;
  RETURN_IF_ERROR(WithinBudget(*session.queue, made->text_bytes, 1, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(python::Specialised specialised,
                     graph->script->Specialise(givens, *LibraryOf(session.environment), partial));
    made->signature = std::move(specialised.signature);
    PlanGraph(session.environment.options, std::move(specialised.program), *made);
    kept = Budget::held();
    return absl::OkStatus();
  }));
  const absl::StatusOr<HostCharge> charge =
      session.queue->Charge(kept + made->signature.SpaceUsedLong());
  if (!charge.ok()) return Within("the checked program", charge.status());
  made->charge = *charge;
  if (variants.size() == kMostVariants) variants.pop_back();
  variants.emplace(variants.begin(), key, made);
  return made;
}

}  // namespace reprise
