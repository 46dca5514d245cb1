#include "server/session/graph_commands.h"

#include "server/compiler/check/check.h"
#include "server/compiler/explain.h"

namespace reprise {
namespace {

absl::StatusOr<std::vector<Argument>> ArgumentsFromProto(const Session& session,
                                                         const v1::Arguments& proto) {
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

// The CPU back end refuses `kernel` nodes itself, since no session would help there.
absl::Status RequireSafeHere(const Environment& environment, const Graph& graph) {
  if (!graph.plan->program->has_kernels || environment.is_worker ||
      environment.backend.info().target != Target::kCuda)
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the graph has `kernel` nodes, but this session was not opened for them; open one with the "
      "option `kernels` set, as `reprise run` and `reprise submit` do for such a graph");
}

}  // namespace

absl::Status LoadGraph(Session& session, const v1::LoadGraph& command, v1::GraphInfo& info) {
  const v1::Graph& description = command.graph();
  auto graph = std::make_shared<Graph>();
  ASSIGN_OR_RETURN(Quota::Share share, session.limits.graphs.Take());
  ASSIGN_OR_RETURN(graph->modules, session.limits.modules.Take(description.modules_size()));
  ASSIGN_OR_RETURN(graph->description_bytes,
                   session.limits.description_bytes.Take(description.ByteSizeLong()));
  const SourceMap source = {std::string(command.file()),
                            {command.lines().begin(), command.lines().end()}};
  ASSIGN_OR_RETURN(Program program, Check(description, source));
  graph->signature.set_name(description.name());
  *graph->signature.mutable_params() = description.params();
  *graph->signature.mutable_buffers() = description.buffers();
  for (const Symbol& symbol : program.symbols) {
    if (symbol.role == Symbol::kBuffer && symbol.written) graph->signature.add_written(symbol.name);
  }
  graph->signature.mutable_warnings()->Assign(program.warnings.begin(), program.warnings.end());
  graph->plan = std::make_shared<const Plan>(MakePlan(
      std::make_shared<const Program>(std::move(program)),
      {.fuse = session.environment.options.fuse, .repack = session.environment.options.repack}));
  *info.mutable_signature() = graph->signature;
  info.set_handle(session.objects.Add(std::move(graph), std::move(share)));
  return absl::OkStatus();
}

absl::Status ExplainGraph(Session& session, const v1::Explain& command,
                          v1::Explanation& explanation) {
  const DeviceInfo& device = session.environment.backend.info();
  ASSIGN_OR_RETURN(const auto graph, session.objects.Get<Graph>(command.graph()));
  ASSIGN_OR_RETURN(const auto arguments, ArgumentsFromProto(session, command.arguments()));
  ASSIGN_OR_RETURN(const Explanation made, Explain(device, *session.queue, graph->plan, arguments,
                                                   command.arguments().loop_mode()));
  explanation.set_text(made.text);
  explanation.set_dot(made.dot);
  explanation.set_json(made.json);
  return absl::OkStatus();
}

absl::Status Instantiate(Session& session, const v1::Instantiate& command,
                         v1::ExecutableInfo& info) {
  ASSIGN_OR_RETURN(const auto graph, session.objects.Get<Graph>(command.graph()));
  ASSIGN_OR_RETURN(const auto arguments, ArgumentsFromProto(session, command.arguments()));
  Environment& environment = session.environment;
  RETURN_IF_ERROR(RequireSafeHere(environment, *graph));
  ASSIGN_OR_RETURN(Quota::Share share, session.limits.executables.Take());
  auto made = std::make_shared<Instantiation>(
      Executable(environment.backend, *session.queue, environment.options.slice), graph);
  RETURN_IF_ERROR(
      made->executable.Update(graph->plan, arguments, ModeOf(command.arguments())).status());
  return DescribeExecutable(session, session.objects.Add(std::move(made), std::move(share)), info);
}

absl::Status DescribeExecutable(Session& session, uint64_t handle, v1::ExecutableInfo& info) {
  ASSIGN_OR_RETURN(const auto instantiation, session.objects.Get<Instantiation>(handle));
  info.set_handle(handle);
  *info.mutable_signature() = instantiation->graph->signature;
  info.set_instantiations(instantiation->executable.instantiations());
  info.set_updates(instantiation->executable.updates());
  return absl::OkStatus();
}

absl::Status UpdateExecutable(Session& session, const v1::Update& command, v1::Updated& updated) {
  ASSIGN_OR_RETURN(const auto instantiation,
                   session.objects.Get<Instantiation>(command.executable()));
  std::shared_ptr<const Graph> graph = instantiation->graph;
  if (command.graph() != 0) {
    ASSIGN_OR_RETURN(graph, session.objects.Get<Graph>(command.graph()));
  }
  RETURN_IF_ERROR(RequireSafeHere(session.environment, *graph));
  ASSIGN_OR_RETURN(const auto arguments, ArgumentsFromProto(session, command.arguments()));
  ASSIGN_OR_RETURN(updated, instantiation->executable.Update(graph->plan, arguments,
                                                             ModeOf(command.arguments())));
  instantiation->graph = graph;
  return absl::OkStatus();
}

}  // namespace reprise
