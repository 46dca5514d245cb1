// The calls of a Registry that neither make nor end a session.
#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include "absl/strings/strip.h"
#include "proto/protocol.h"
#include "server/session/registry.h"

namespace reprise {
namespace {

double SecondsSince(std::chrono::steady_clock::time_point time) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - time).count();
}

}  // namespace

absl::StatusOr<Connection*> Registry::Find(const Caller& caller, std::string_view session_id) {
  const auto found = connections_.find(session_id);
  if (found == connections_.end() || found->second->session()->owner != caller.identity)
    return Because("SESSION_NOT_FOUND", absl::NotFoundError("there is no such session"));
  return found->second;
}

absl::StatusOr<Descriptor> Registry::ShareMemory(const Caller& caller,
                                                 std::string_view session_id) {
  if (!environment_.options.shared_memory)
    return absl::FailedPreconditionError("this daemon shares no memory");
  if (session_id.empty()) return MemoryFile("");
  const absl::MutexLock lock(mutex_);
  const bool mailbox = absl::ConsumeSuffix(&session_id, kMailboxSuffix);
  ASSIGN_OR_RETURN(Connection * connection, Find(caller, session_id));
  return mailbox ? connection->line().CreateMailbox() : connection->ShareMemory();
}

absl::Status Registry::Cancel(const Caller& caller, const v1::CancelRequest& request,
                              v1::CancelResponse& response) {
  const absl::MutexLock lock(mutex_);
  if (!request.has_name()) {
    ASSIGN_OR_RETURN(Connection * connection, Find(caller, request.session_id()));
    response.set_was_running(connection->Cancel(request.sequence()));
    return absl::OkStatus();
  }
  const auto session = named_.find({caller.identity, request.name()});
  if (session == named_.end())
    return shelf_.Has(caller.identity, std::string(request.name())) ? absl::OkStatus()
                                                                    : NoSession(request.name());
  for (Connection* connection : std::views::values(connections_)) {
    if (connection->session() == session->second && connection->Cancel(0))
      response.set_was_running(true);
  }
  return absl::OkStatus();
}

v1::ListResponse Registry::List(const Caller& caller) {
  const std::vector<v1::SavedSession> shelved = shelf_.List();
  const absl::MutexLock lock(mutex_);
  std::set<const Session*> running;
  for (const Connection* connection : std::views::values(connections_)) {
    if (connection->running()) running.insert(connection->session().get());
  }
  v1::ListResponse response;
  for (const auto& session : std::views::values(named_)) {
    if (session->owner != caller.identity) continue;
    v1::ListResponse::NamedSession& entry = *response.add_sessions() = session->Summary();
    entry.set_name(session->name);
    entry.set_running(running.contains(session.get()));
    entry.set_idle_seconds(entry.running() ? 0 : SecondsSince(session->last_used));
  }
  for (const v1::SavedSession& saved : shelved) {
    if (saved.owner() != caller.identity ||
        named_.contains({caller.identity, std::string(saved.name())}))
      continue;
    v1::ListResponse::NamedSession& entry = *response.add_sessions();
    entry.set_name(saved.name());
    entry.set_graph(saved.graph());
    entry.set_replays(saved.replays());
    entry.set_idle_seconds(SecondsSince(start_));
  }
  std::ranges::sort(*response.mutable_sessions(), {},
                    [](const auto& entry) { return std::string_view(entry.name()); });
  return response;
}

v1::GetStatusResponse Registry::GetStatus(const Caller& caller) {
  const DeviceInfo& device = environment_.backend.info();
  v1::GetStatusResponse response;
  response.set_version(kVersion);
  response.set_backend(device.backend);
  response.set_device(device.name);
  response.set_uptime_seconds(SecondsSince(start_));
  response.set_device_capacity_bytes(device.capacity_bytes);
  response.set_compilations(environment_.cache.compilations() +
                            (environment_.workers ? environment_.workers->compilations() : 0));
  response.set_shared_memory(caller.local && environment_.options.shared_memory);
  response.set_shared_bytes(environment_.shared_bytes);
  response.set_streamed_bytes(environment_.streamed_bytes);
  response.set_draining(environment_.lifecycle.draining());
  const absl::MutexLock lock(mutex_);
  std::vector<Session*> sessions;
  sessions.reserve(named_.size() + connections_.size());
  for (const auto& session : std::views::values(named_)) sessions.push_back(session.get());
  for (const Connection* connection : std::views::values(connections_)) {
    if (connection->session()->name.empty()) sessions.push_back(connection->session().get());
    if (connection->running()) response.set_running_replays(response.running_replays() + 1);
  }
  int64_t bytes = environment_.backend.bytes_in_use();
  for (Session* session : sessions) {
    if (session->worker) bytes += session->Summary().device_bytes();
  }
  response.set_sessions(sessions.size());
  response.set_device_bytes(bytes);
  return response;
}

}  // namespace reprise
