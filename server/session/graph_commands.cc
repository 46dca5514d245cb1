#include "server/session/graph_commands.h"

#include <algorithm>

#include "server/compiler/check/check.h"
#include "server/compiler/explain/explain.h"
#include "server/compiler/explain/ir_text.h"
#include "server/compiler/ir/array/topology.h"
#include "server/compiler/ir/budget.h"
#include "server/compiler/python/description_script.h"
#include "server/compiler/python/program_script.h"
#include "server/ops/registry.h"
#include "server/session/graph_budget.h"
#include "server/session/variants.h"

namespace reprise {
namespace {

absl::StatusOr<std::vector<Argument>> ArgumentsFromProto(const Session& session,
                                                         const v1::Arguments& proto)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock) {
  std::vector<Argument> arguments;
  for (const v1::Argument& given : proto.values()) {
    Argument& argument = arguments.emplace_back();
    argument.name = given.name();
    if (given.has_f64()) {
      argument.value = Number(given.f64());
    } else if (given.has_i64()) {
      argument.value = Number(given.i64());
    } else if (given.has_u64()) {
      argument.value = Number(given.u64());
    } else {
      auto buffer = session.objects.Get<Buffer>(given.buffer());
      if (!buffer.ok()) return Within("argument " + Quoted(given.name()), buffer.status());
      argument.value = *std::move(buffer);
    }
  }
  return arguments;
}

std::optional<v1::LoopMode> ModeOf(const v1::Arguments& arguments) {
  return arguments.has_loop_mode() ? std::optional(arguments.loop_mode()) : std::nullopt;
}

// On the CPU a `kernel` node gives its own refusal, since no session would help there.
absl::Status RequireSafeHere(const Environment& environment, const Graph& graph) {
  if (std::ranges::none_of(graph.plan->basic_blocks, &BasicBlock::HasUncheckedCall) ||
      environment.is_worker || environment.backend.info().target != Target::kCuda)
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the graph has `kernel` nodes, but this session was not opened for them; open one with the "
      "option `kernels` set, as `reprise run` and `reprise submit` do for such a graph");
}

absl::Status CheckAndPlan(const Environment& environment, const v1::LoadGraph& command,
                          Graph& graph) {
  const v1::Graph& description = command.graph();
  const SourceMap source = {std::string(command.file()),
                            {command.lines().begin(), command.lines().end()}};
  if (!description.entry().empty()) {
    RETURN_IF_ERROR(RefuseUnknownFields(description));
    ASSIGN_OR_RETURN(graph.script, python::LoadProgram(description, *LibraryOf(environment)));
    graph.signature = graph.script->signature();
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(python::Described described,
                   python::LoadDescription(description, source, *LibraryOf(environment)));
  if (auto* checked = std::get_if<python::Specialised>(&described)) {
    graph.signature = std::move(checked->signature);
    PlanGraph(environment.options, std::move(checked->program), graph);
  } else {
    graph.script = std::get<1>(std::move(described));
    graph.signature = graph.script->signature();
  }
  return absl::OkStatus();
}

// Up to three plans are made to choose from, and then one is printed.
absl::Status WhileChoosing(Session& session, const Graph& graph,
                           absl::FunctionRef<absl::Status()> work) {
  return WithinBudget(*session.queue, graph.text_bytes, 4, work);
}

// Also if the program has no use for it.
bool IsBoundTo(const Executable& executable, const Argument& result) {
  if (!executable.program().inputs.contains(result.name)) return true;
  const Binding& binding = executable.binding();
  const Number* number = std::get_if<Number>(&result.value);
  return number != nullptr ? binding.numbers.at(result.name) == *number
                           : binding.buffers.at(result.name).buffer ==
                                 std::get<std::shared_ptr<Buffer>>(result.value);
}

// Runs the set-ups whose inputs are new, and adds the results of all to `arguments`.
absl::StatusOr<std::shared_ptr<const Graph>> VariantAfterSetUps(
    Session& session, const std::shared_ptr<Graph>& loaded, const Binding& before,
    std::vector<Argument>& arguments, SetUps& set_ups, bool partial) {
  ASSIGN_OR_RETURN(auto first, VariantOf(session, loaded, before, arguments, partial));
  if (first->plan->program->set_ups.empty()) return first;
  RETURN_IF_ERROR(set_ups.AddResults(*session.queue, session.environment.backend.info(),
                                     *first->plan->program, before, arguments));
  return VariantOf(session, loaded, before, arguments, partial);
}

// On failure nothing has changed.
absl::StatusOr<v1::Updated> Prepare(Session& session, const std::shared_ptr<Graph>& loaded,
                                    const v1::Arguments& given, Instantiation& instantiation)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(session.lock) {
  ASSIGN_OR_RETURN(auto arguments, ArgumentsFromProto(session, given));
  Executable& executable = instantiation.executable;
  std::optional<Binding> of_client;
  if (instantiation.graph && !executable.program().set_ups.empty())
    of_client = WithoutSetUps(executable.program(), executable.binding());
  ASSIGN_OR_RETURN(
      const auto graph,
      VariantAfterSetUps(session, loaded, of_client ? *of_client : executable.binding(), arguments,
                         instantiation.set_ups, /*partial=*/false));
  RETURN_IF_ERROR(RequireSafeHere(session.environment, *graph));
  // A program has no nodes of its own making to compare.
  if (instantiation.graph && loaded != instantiation.graph &&
      !(loaded->signature.program() && instantiation.graph->signature.program())) {
    RETURN_IF_ERROR(WhileChoosing(session, *graph, [&] {
      return RequireSameTopology(executable.program(), *graph->plan->program);
    }));
  }
  HostCharge charge = instantiation.charge;
  if (graph != instantiation.variant) {
    ASSIGN_OR_RETURN(charge, session.queue->Charge(graph->plan_bytes));
  }
  v1::Updated updated;
  RETURN_IF_ERROR(WhileChoosing(session, *graph, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(updated, executable.Update(graph->plan, arguments, ModeOf(given)));
    return absl::OkStatus();
  }));
  instantiation.restoration.reset();
  if (graph != instantiation.variant) instantiation.state_map = nullptr;
  instantiation.graph = loaded;
  instantiation.variant = graph;
  instantiation.charge = std::move(charge);
  return updated;
}

}  // namespace

absl::Status LoadGraph(Session& session, const v1::LoadGraph& command, v1::GraphInfo& info) {
  const v1::Graph& description = command.graph();
  auto graph = std::make_shared<Graph>();
  graph->text_bytes = description.ByteSizeLong();
  ASSIGN_OR_RETURN(Quota::Lease lease, session.limits.graphs.Take());
  ASSIGN_OR_RETURN(graph->modules, session.limits.modules.Take(description.modules_size()));
  ASSIGN_OR_RETURN(graph->description_bytes,
                   session.limits.description_bytes.Take(graph->text_bytes));
  int64_t kept = 0;
  RETURN_IF_ERROR(WithinBudget(
      *session.queue, graph->text_bytes + (description.sources().empty() ? 0 : kBytesOfInlining), 1,
      [&] {
        const absl::Status status = CheckAndPlan(session.environment, command, *graph);
        kept = Budget::held();
        return status;
      }));
  const absl::StatusOr<HostCharge> charge =
      session.queue->Charge(kept + graph->signature.SpaceUsedLong() + command.ByteSizeLong());
  if (!charge.ok()) return Within("the checked graph", charge.status());
  graph->charge = *charge;
  graph->command = command.SerializeAsString();
  *info.mutable_signature() = graph->signature;
  info.set_handle(session.objects.Add(std::move(graph), std::move(lease)));
  return absl::OkStatus();
}

absl::Status ExplainGraph(Session& session, const v1::Explain& command,
                          v1::Explanation& explanation) {
  const DeviceInfo& device = session.environment.backend.info();
  ASSIGN_OR_RETURN(const auto loaded, session.objects.Get<Graph>(command.graph()));
  ASSIGN_OR_RETURN(auto arguments, ArgumentsFromProto(session, command.arguments()));
  SetUps set_ups;
  ASSIGN_OR_RETURN(const auto graph,
                   VariantAfterSetUps(session, loaded, {}, arguments, set_ups, /*partial=*/true));
  return WhileChoosing(session, *graph, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Chosen chosen, Preview(device, *session.queue, graph->plan, arguments,
                                                  command.arguments().loop_mode()));
    if (command.ir()) {
      ASSIGN_OR_RETURN(const std::string text, ExplainIr(chosen.plan()));
      explanation.set_text(text);
      return absl::OkStatus();
    }
    const Explanation made = Explain(chosen.choice, chosen.sizes, device.backend, device.limits);
    explanation.set_text(made.text);
    explanation.set_dot(made.dot);
    explanation.set_json(made.json);
    return absl::OkStatus();
  });
}

absl::Status Instantiate(Session& session, const v1::Instantiate& command,
                         v1::ExecutableInfo& info) {
  ASSIGN_OR_RETURN(const auto graph, session.objects.Get<Graph>(command.graph()));
  Environment& environment = session.environment;
  ASSIGN_OR_RETURN(Quota::Lease lease, session.limits.executables.Take());
  auto made = std::make_shared<Instantiation>(
      Executable(environment.backend, *session.queue, environment.options.time_slice));
  RETURN_IF_ERROR(Prepare(session, graph, command.arguments(), *made).status());
  if (command.interrupted()) made->executable.MarkInterrupted();
  if (command.unreturned()) made->executable.MarkUnreturned();
  return DescribeExecutable(session, session.objects.Add(std::move(made), std::move(lease)), info);
}

absl::Status RenewSetUps(Session& session, Instantiation& instantiation) {
  const Executable& executable = instantiation.executable;
  if (executable.program().set_ups.empty()) return absl::OkStatus();
  std::vector<Argument> results;
  RETURN_IF_ERROR(
      instantiation.set_ups.AddResults(*session.queue, session.environment.backend.info(),
                                       executable.program(), executable.binding(), results));
  if (std::ranges::all_of(results,
                          [&](const Argument& result) { return IsBoundTo(executable, result); }))
    return absl::OkStatus();
  return Prepare(session, std::shared_ptr(instantiation.graph), {}, instantiation).status();
}

absl::StatusOr<const StateMap*> StateMapOf(Session& session, Instantiation& instantiation) {
  if (instantiation.state_map) return instantiation.state_map.get();
  std::shared_ptr<const StateMap> map;
  int64_t kept = 0;
  RETURN_IF_ERROR(WhileChoosing(session, *instantiation.variant, [&] {
    map = std::make_shared<const StateMap>(instantiation.executable.plan().program);
    kept = Budget::held();
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(instantiation.state_map_charge, session.queue->Charge(kept));
  return (instantiation.state_map = std::move(map)).get();
}

absl::Status DescribeExecutable(Session& session, uint64_t handle, v1::ExecutableInfo& info) {
  ASSIGN_OR_RETURN(const auto instantiation, session.objects.Get<Instantiation>(handle));
  info.set_handle(handle);
  *info.mutable_signature() = instantiation->variant->signature;
  info.set_instantiations(instantiation->executable.instantiations());
  info.set_updates(instantiation->executable.updates());
  info.set_interrupted(instantiation->executable.interrupted());
  return absl::OkStatus();
}

absl::Status UpdateExecutable(Session& session, const v1::Update& command, v1::Updated& updated) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  std::shared_ptr<Graph> graph = instantiation->graph;
  if (command.graph() != 0) {
    ASSIGN_OR_RETURN(graph, session.objects.Get<Graph>(command.graph()));
  }
  ASSIGN_OR_RETURN(updated, Prepare(session, graph, command.arguments(), *instantiation));
  return absl::OkStatus();
}

}  // namespace reprise
