#include "server/session/registry.h"

#include <spdlog/spdlog.h>
#include <sys/random.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "proto/protocol.h"
#include "server/compiler/limits.h"

namespace reprise {
namespace {

absl::StatusOr<std::string> NewId() {
  std::string bytes(16, '\0');
  if (getrandom(bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    return absl::ErrnoToStatus(errno, "getrandom");
  return absl::BytesToHexString(bytes);
}

absl::Status NoSession(std::string_view name) {
  return absl::NotFoundError("there is no session named " + Quoted(name));
}

absl::Status NameIsTaken(std::string_view name) {
  return absl::AlreadyExistsError("a session named " + Quoted(name) +
                                  " exists; update or destroy it");
}

double SecondsSince(std::chrono::steady_clock::time_point time) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - time).count();
}

}  // namespace

absl::StatusOr<std::shared_ptr<Session>> Registry::NewSession(const v1::Open& open,
                                                              EventSink& sink) {
  const std::string& name = open.name();
  if (!open.kernels()) {
    ASSIGN_OR_RETURN(std::unique_ptr<Queue> queue, environment_.backend.NewQueue());
    return std::make_shared<Session>(environment_, name, std::move(queue));
  }
  if (environment_.workers == nullptr) {
    return absl::PermissionDeniedError(
        "this daemon does not run its clients' own kernels; start reprised with --allow-kernels, "
        "which trusts every client as the daemon's user");
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Worker> worker, environment_.workers->Start(sink));
  return std::make_shared<Session>(environment_, name, nullptr, std::move(worker));
}

absl::StatusOr<std::shared_ptr<Session>> Registry::Open(const v1::Open& open, EventSink& sink) {
  const std::string& name = open.name();
  if (name.size() > kMaxNameLength || std::ranges::any_of(name, absl::ascii_iscntrl)) {
    return Invalid("a session's name has at most ", kMaxNameLength,
                   " bytes, and no control characters");
  }
  if (!name.empty()) {
    const std::lock_guard lock(mutex_);
    if (named_.contains(name)) {
      if (open.create()) return NameIsTaken(name);
      return named_.at(name);
    }
    if (!open.create()) return NoSession(name);
  }
  ASSIGN_OR_RETURN(std::shared_ptr<Session> session, NewSession(open, sink));
  if (name.empty()) return session;
  const std::lock_guard lock(mutex_);
  if (!named_.emplace(name, session).second) return NameIsTaken(name);
  spdlog::info("session {} made", Quoted(name));
  return session;
}

void Registry::Serve(const std::function<bool(v1::Command&)>& receive, EventSink& sink) {
  v1::Command command;
  if (!receive(command)) return;
  const absl::StatusOr<std::string> id =
      command.has_open() ? NewId()
                         : absl::FailedPreconditionError("the first command must be Open");
  absl::StatusOr<std::shared_ptr<Session>> session =
      id.ok() ? Open(command.open(), sink) : id.status();
  if (!session.ok()) {
    sink.Send(ErrorEvent(command.sequence(), session.status()));
    return;
  }
  Connection connection(*id, *std::move(session), sink);
  {
    const std::lock_guard lock(mutex_);
    connections_[*id] = &connection;
  }
  connection.Greet(command);
  while (receive(command)) connection.Handle(command);
  const std::lock_guard lock(mutex_);
  connections_.erase(*id);
}

absl::Status Registry::Cancel(const v1::CancelRequest& request, v1::CancelResponse& response) {
  const std::lock_guard lock(mutex_);
  if (!request.has_name()) {
    const auto found = connections_.find(request.session_id());
    if (found == connections_.end()) return absl::NotFoundError("there is no such session");
    response.set_was_running(found->second->Cancel(request.sequence()));
    return absl::OkStatus();
  }
  const auto session = named_.find(request.name());
  if (session == named_.end()) return NoSession(request.name());
  for (Connection* connection : std::views::values(connections_)) {
    if (connection->session() == session->second && connection->Cancel(0))
      response.set_was_running(true);
  }
  return absl::OkStatus();
}

absl::Status Registry::Destroy(const std::string& name) {
  std::unique_lock lock(mutex_);
  if (!named_.contains(name)) return NoSession(name);
  const std::shared_ptr<Session> session = std::move(named_.extract(name).mapped());
  session->closed = true;
  // Freeing its memory can wait for the device, and closing its worker for that process.
  lock.unlock();
  if (session->worker) session->worker->Close();
  spdlog::info("session {} destroyed", Quoted(name));
  return absl::OkStatus();
}

void Registry::List(v1::ListResponse& response) {
  const std::lock_guard lock(mutex_);
  std::set<const Session*> running;
  for (const Connection* connection : std::views::values(connections_)) {
    if (connection->running()) running.insert(connection->session().get());
  }
  for (const auto& [name, session] : named_) {
    v1::ListResponse::NamedSession& entry = *response.add_sessions() = session->Summary();
    const std::lock_guard summary_lock(session->summary_mutex);
    entry.set_name(name);
    entry.set_running(running.contains(session.get()));
    entry.set_idle_seconds(entry.running() ? 0 : SecondsSince(session->last_used));
  }
}

void Registry::GetStatus(v1::GetStatusResponse& response) {
  const DeviceInfo& device = environment_.backend.info();
  response.set_version(kVersion);
  response.set_backend(device.backend);
  response.set_device(device.name);
  response.set_uptime_seconds(SecondsSince(start_));
  response.set_device_capacity_bytes(device.capacity_bytes);
  response.set_compilations(environment_.cache.compilations() +
                            (environment_.workers ? environment_.workers->compilations() : 0));
  const std::lock_guard lock(mutex_);
  std::vector<Session*> sessions;
  sessions.reserve(named_.size() + connections_.size());
  for (const auto& [name, session] : named_) sessions.push_back(session.get());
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
}

}  // namespace reprise
