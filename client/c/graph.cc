// The C interface: arguments, graphs and executables.

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "client/c/guard.h"
#include "client/c/handles.h"
#include "client/c/records.h"
#include "client/connection/connection.h"
#include "client/description/description.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

v1::Argument& Add(reprise_arguments* arguments, const char* name,
                  const std::shared_ptr<Connection>& session = nullptr) {
  reprise_arguments& list = Required(arguments, "the argument list");
  const std::string_view checked = CheckedName(name);
  list.sessions.push_back(session);
  v1::Argument& argument = *list.message.add_values();
  argument.set_name(checked);
  return argument;
}

// Each only once, since a program may load its description again and again.
void ShowWarnings(const v1::Signature& signature) {
  constexpr size_t kMostRemembered = 1000;
  struct Shown {
    absl::Mutex mutex;
    std::set<std::string> warnings ABSL_GUARDED_BY(mutex);
  };
  static Shown& shown = *new Shown;
  if (std::string_view(OrEmpty(std::getenv("REPRISE_WARNINGS"))) == "0") return;
  const absl::MutexLock lock(shown.mutex);
  if (shown.warnings.size() > kMostRemembered) shown.warnings.clear();
  for (const std::string& warning : signature.warnings()) {
    if (shown.warnings.insert(warning).second)
      std::fprintf(stderr, "reprise: warning: %s\n", warning.c_str());
  }
}

reprise_graph* Load(reprise_session* session, v1::LoadGraph description) {
  const auto& connection = Required(session, "the session").connection;
  v1::Command command;
  *command.mutable_load_graph() = std::move(description);
  const v1::Reply reply = connection->Call(command);
  ShowWarnings(reply.graph().signature());
  return new reprise_graph{{connection, reply.graph().handle()},
                           ToRecord(reply.graph().signature())};
}

reprise_status ExplainGraph(reprise_graph* graph, const reprise_arguments* arguments, bool ir,
                            const reprise_explanation** explanation) {
  return Guard([&] {
    auto& out = Required(explanation, "the output");
    const RemoteObject& object = Required(graph, "the graph").object;
    v1::Command command;
    v1::Explain& explain = *command.mutable_explain();
    explain.set_graph(object.handle());
    *explain.mutable_arguments() = ToMessage(arguments, *object.connection());
    explain.set_ir(ir);
    out = ToRecord(object.connection()->Call(command).explanation()).release();
  });
}

}  // namespace

v1::Arguments ToMessage(const reprise_arguments* arguments, const Connection& user) {
  if (arguments == nullptr) return {};
  for (int i = 0; i < arguments->message.values_size(); ++i) {
    const v1::Argument& argument = arguments->message.values(i);
    if (argument.has_buffer() && arguments->sessions[i].lock().get() != &user) {
      Fail(Code::kNotFound, "the buffer given for \"", argument.name(),
           "\" belongs to another session");
    }
  }
  return arguments->message;
}

extern "C" {

reprise_status reprise_arguments_create(reprise_arguments** arguments) {
  return Guard([&] {
    auto& out = Required(arguments, "the output");
    out = new reprise_arguments;
  });
}

reprise_status reprise_arguments_add_f64(reprise_arguments* arguments, const char* name,
                                         double value) {
  return Guard([&] { Add(arguments, name).set_f64(value); });
}

reprise_status reprise_arguments_add_i64(reprise_arguments* arguments, const char* name,
                                         int64_t value) {
  return Guard([&] { Add(arguments, name).set_i64(value); });
}

reprise_status reprise_arguments_add_u64(reprise_arguments* arguments, const char* name,
                                         uint64_t value) {
  return Guard([&] { Add(arguments, name).set_u64(value); });
}

reprise_status reprise_arguments_add_buffer(reprise_arguments* arguments, const char* name,
                                            reprise_buffer* buffer) {
  return Guard([&] {
    const RemoteObject& object = Required(buffer, "the buffer").object;
    Add(arguments, name, object.connection()).set_buffer(object.handle());
  });
}

reprise_status reprise_arguments_set_loop_mode(reprise_arguments* arguments,
                                               reprise_loop_mode mode) {
  return Guard([&] {
    if (!v1::LoopMode_IsValid(mode)) Refuse(mode, " is not a loop mode");
    Required(arguments, "the argument list").message.set_loop_mode(static_cast<v1::LoopMode>(mode));
  });
}

void reprise_arguments_free(reprise_arguments* arguments) { delete arguments; }

reprise_status reprise_graph_load_file(reprise_session* session, const char* path,
                                       reprise_graph** graph) {
  return Guard([&] {
    auto& out = Required(graph, "the output");
    out = Load(session, ReadDescription(&Required(path, "the path")));
  });
}

reprise_status reprise_graph_load(reprise_session* session, const void* data, size_t size,
                                  reprise_format format, const char* path, reprise_graph** graph) {
  return Guard([&] {
    auto& out = Required(graph, "the output");
    const auto* bytes = static_cast<const char*>(data);
    if (size > 0) Required(bytes, "the description");
    out = Load(session, ParseDescription({bytes, size}, format, OrEmpty(path)));
  });
}

reprise_status reprise_file_needs_kernels(const char* path, int32_t* needs_kernels) {
  return Guard([&] {
    auto& out = Required(needs_kernels, "the output");
    out = HasKernels(ReadDescription(&Required(path, "the path")).graph());
  });
}

const reprise_signature* reprise_graph_signature(const reprise_graph* graph) {
  return graph == nullptr ? nullptr : graph->signature.get();
}

reprise_status reprise_graph_explain(reprise_graph* graph, const reprise_arguments* arguments,
                                     const reprise_explanation** explanation) {
  return ExplainGraph(graph, arguments, /*ir=*/false, explanation);
}

reprise_status reprise_graph_explain_ir(reprise_graph* graph, const reprise_arguments* arguments,
                                        const reprise_explanation** explanation) {
  return ExplainGraph(graph, arguments, /*ir=*/true, explanation);
}

reprise_status reprise_graph_instantiate(reprise_graph* graph, const reprise_arguments* arguments,
                                         reprise_executable** executable) {
  return Guard([&] {
    auto& out = Required(executable, "the output");
    const RemoteObject& object = Required(graph, "the graph").object;
    v1::Command command;
    command.mutable_instantiate()->set_graph(object.handle());
    *command.mutable_instantiate()->mutable_arguments() =
        ToMessage(arguments, *object.connection());
    const v1::Reply reply = object.connection()->Call(command);
    if (reply.executable().signature().program()) ShowWarnings(reply.executable().signature());
    out = new reprise_executable{{object.connection(), reply.executable().handle()}};
  });
}

reprise_status reprise_graph_destroy(reprise_graph* graph) {
  return Guard([&] { Required(graph, "the graph").object.Destroy(); });
}

void reprise_graph_free(reprise_graph* graph) { delete graph; }

reprise_status reprise_executable_describe(reprise_executable* executable,
                                           const reprise_executable_info** info) {
  return Guard([&] {
    auto& out = Required(info, "the output");
    const RemoteObject& object = Required(executable, "the executable").object;
    v1::Command command;
    command.mutable_describe()->set_executable(object.handle());
    out = ToRecord(object.connection()->Call(command).executable()).release();
  });
}

reprise_status reprise_executable_buffer(reprise_executable* executable, const char* name,
                                         reprise_buffer** buffer) {
  return Guard([&] {
    auto& out = Required(buffer, "the output");
    const RemoteObject& object = Required(executable, "the executable").object;
    v1::Command command;
    command.mutable_get_buffer()->set_executable(object.handle());
    command.mutable_get_buffer()->set_name(CheckedName(name));
    out = AdoptBuffer(object.connection(), object.connection()->Call(command).buffer()).release();
  });
}

reprise_status reprise_executable_update(reprise_executable* executable, reprise_graph* graph,
                                         const reprise_arguments* arguments,
                                         const reprise_updated** updated) {
  return Guard([&] {
    const RemoteObject& object = Required(executable, "the executable").object;
    Connection& connection = *object.connection();
    v1::Command command;
    v1::Update& update = *command.mutable_update();
    update.set_executable(object.handle());
    if (graph != nullptr) update.set_graph(graph->object.HandleIn(connection, "the graph"));
    *update.mutable_arguments() = ToMessage(arguments, connection);
    if (updated == nullptr) {
      connection.queue().Post(command);
    } else {
      *updated = ToRecord(connection.Call(command).updated()).release();
    }
  });
}

reprise_status reprise_executable_release(reprise_executable* executable) {
  return Guard([&] { Required(executable, "the executable").object.Release(); });
}

reprise_status reprise_executable_destroy(reprise_executable* executable) {
  return Guard([&] { Required(executable, "the executable").object.Destroy(); });
}

void reprise_executable_free(reprise_executable* executable) { delete executable; }

}  // extern "C"
}  // namespace reprise::client
