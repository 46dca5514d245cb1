// The C interface: sessions and daemons.

#include <reprise/reprise.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "client/c/guard.h"
#include "client/c/handles.h"
#include "client/c/records.h"
#include "client/connection/connection.h"
#include "client/connection/placement.h"
#include "client/connection/shared_memory.h"
#include "client/connection/transport.h"
#include "client/failure.h"

namespace reprise::client {
namespace {

Connection::Options ToOptions(const reprise_session_options& given) {
  Connection::Options options;
  options.address = OrEmpty(given.address);
  options.backend = OrEmpty(given.backend);
  const std::string& backend = options.backend;
  if (!backend.empty() && backend != "auto" && backend != "cuda" && backend != "cpu") {
    Refuse("the back end is \"", backend, "\", not auto, cuda or cpu");
  }
  if (given.has_device != 0) {
    if (given.device < 0) Refuse("the device is ", given.device, ", but devices count from 0");
    options.device = given.device;
  }
  options.open.set_name(CheckedName(OrEmpty(given.name)));
  if (given.create != 0 && options.open.name().empty()) Refuse("`create` needs a session name");
  options.open.set_create(given.create != 0);
  options.open.set_kernels(given.kernels != 0);
  options.tls = CheckedOptions(given.tls);
  return options;
}

Target Daemons(const char* address, const reprise_tls_options* tls) {
  return MakeTarget(OrEmpty(address), CheckedOptions(tls));
}

}  // namespace

extern "C" {

reprise_status reprise_session_open(const reprise_session_options* options,
                                    reprise_session** session) {
  return Guard([&] {
    auto& out = Required(session, "the output");
    out = new reprise_session{std::make_shared<Connection>(ToOptions(CheckedOptions(options)))};
  });
}

void reprise_session_free(reprise_session* session) { delete session; }

const char* reprise_session_address(const reprise_session* session) {
  return session == nullptr ? nullptr : session->connection->address().c_str();
}

const char* reprise_session_backend(const reprise_session* session) {
  return session == nullptr ? nullptr : session->connection->opened().backend().c_str();
}

const char* reprise_session_transport(reprise_session* session) {
  bool shared = false;
  Guard([&] { shared = session != nullptr && session->connection->window() != nullptr; });
  return session == nullptr ? nullptr : TransportName(shared);
}

reprise_status reprise_session_synchronize(reprise_session* session) {
  return Guard([&] {
    v1::Command command;
    command.mutable_synchronize();
    Required(session, "the session").connection->Call(command);
  });
}

reprise_status reprise_session_cancel(reprise_session* session, int32_t* was_running) {
  return Guard([&] {
    const bool running = Required(session, "the session").connection->Cancel(0);
    if (was_running != nullptr) *was_running = running;
  });
}

size_t reprise_session_executable_count(const reprise_session* session) {
  return session == nullptr ? 0 : session->connection->opened().executables_size();
}

reprise_status reprise_session_executable(reprise_session* session, size_t index,
                                          reprise_executable** executable) {
  return Guard([&] {
    auto& out = Required(executable, "the output");
    const auto& connection = Required(session, "the session").connection;
    const size_t count = reprise_session_executable_count(session);
    if (index >= count) Fail(Code::kOutOfRange, "there is no executable ", index, " among ", count);
    out = new reprise_executable{{connection, connection->opened().executables(index)}};
    out->object.Release();
  });
}

reprise_status reprise_daemon_get_status_tls(const char* address, const reprise_tls_options* tls,
                                             const reprise_daemon_status** status) {
  return Guard([&] {
    auto& out = Required(status, "the output");
    const Target target = Place(Daemons(address, tls), {});
    const v1::GetStatusResponse response = Channel(target).GetStatus();
    const bool shared = response.shared_memory() && CanShareMemory(target.address);
    out = ToRecord(response, target.address, shared).release();
  });
}

reprise_status reprise_daemon_list_sessions_tls(const char* address, const reprise_tls_options* tls,
                                                const reprise_session_list** list) {
  return Guard([&] {
    auto& out = Required(list, "the output");
    out = ToRecord(ListAll(Daemons(address, tls))).release();
  });
}

reprise_status reprise_daemon_cancel_tls(const char* address, const reprise_tls_options* tls,
                                         const char* name, int32_t* was_running) {
  return Guard([&] {
    v1::CancelRequest request;
    request.set_name(CheckedName(name));
    const bool running = Channel(Find(Daemons(address, tls), name)).Cancel(request).was_running();
    if (was_running != nullptr) *was_running = running;
  });
}

reprise_status reprise_daemon_destroy_session_tls(const char* address,
                                                  const reprise_tls_options* tls,
                                                  const char* name) {
  return Guard([&] {
    const std::string checked(CheckedName(name));
    Channel(Find(Daemons(address, tls), checked)).DestroySession(checked);
  });
}

reprise_status reprise_daemon_resolve(const char* address, const reprise_tls_options* tls,
                                      const reprise_endpoint_list** list) {
  return Guard([&] {
    auto& out = Required(list, "the output");
    out = ToRecord(Resolve(Daemons(address, tls))).release();
  });
}

}  // extern "C"
}  // namespace reprise::client
