// The life of sessions. registry_queries.cc has the calls that only look at them, and
// saved/registry_saving.cc those that carry them from one daemon to the next.
#include "server/session/registry.h"

#include <sys/random.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "server/base/wait.h"
#include "server/compiler/ir/limits.h"
#include "server/observe/log.h"

namespace reprise {
namespace {

using Clock = std::chrono::steady_clock;

absl::StatusOr<std::string> NewId() {
  std::string bytes(16, '\0');
  if (getrandom(bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    return absl::ErrnoToStatus(errno, "getrandom");
  return absl::BytesToHexString(bytes);
}

absl::Status NameIsTaken(std::string_view name) {
  return Because("SESSION_EXISTS", absl::AlreadyExistsError("a session named " + Quoted(name) +
                                                            " exists; update or destroy it"));
}

// With no lock held: freeing its memory can wait for the device, and closing its worker for that
// process.
void Close(Session& session, std::string_view message) {
  session.closed = true;
  if (session.worker) session.worker->Close();
  session.Tidy();
  Log(Level::kInfo, message, {{"session", session.name}, {"owner", session.owner}});
}

}  // namespace

Registry::Registry(Environment& environment, std::string state_folder)
    : environment_(environment),
      sessions_(
          environment.options.max_sessions, "TOO_MANY_SESSIONS",
          "sessions on this daemon; close or destroy one, or raise reprised's --max-sessions"),
      // Several may join one named session, and each has a thread.
      streams_(environment.options.max_sessions + 1024, "TOO_MANY_SESSIONS",
               "clients on this daemon; close one, or raise reprised's --max-sessions"),
      shelf_(std::move(state_folder)),
      expirer_([this](const std::stop_token& stop) { ExpireNamedSessions(stop); }) {}

absl::StatusOr<std::shared_ptr<Session>> Registry::NewSession(const Caller& caller,
                                                              const v1::Open& open,
                                                              EventSink& sink) {
  ASSIGN_OR_RETURN(Quota::Lease quota_lease, sessions_.Take());
  std::unique_ptr<Queue> queue;
  std::unique_ptr<Worker> worker;
  if (!open.kernels()) {
    ASSIGN_OR_RETURN(queue, environment_.backend.NewQueue(environment_.options.max_bytes));
  } else if (environment_.workers != nullptr) {
    ASSIGN_OR_RETURN(worker, environment_.workers->Start(sink));
  } else {
    return Because("KERNELS_NOT_ALLOWED",
                   absl::PermissionDeniedError(
                       "this daemon does not run its clients' own kernels; start reprised with "
                       "--allow-kernels, which trusts every client as the daemon's user"));
  }
  return std::make_shared<Session>(environment_, caller.identity, open.name(), std::move(queue),
                                   std::move(worker), std::move(quota_lease));
}

absl::StatusOr<std::shared_ptr<Session>> Registry::Open(const Caller& caller, const v1::Open& open,
                                                        EventSink& sink) {
  RETURN_IF_ERROR(environment_.lifecycle.fault());
  if (environment_.lifecycle.draining()) return ShuttingDown();
  const std::string& name = open.name();
  if (name.size() > kMaxNameLength || std::ranges::any_of(name, absl::ascii_iscntrl)) {
    return Invalid("a session's name has at most ", kMaxNameLength,
                   " bytes, and no control characters");
  }
  const Key key = {caller.identity, name};
  if (!name.empty()) {
    if (open.create() && shelf_.Has(caller.identity, name)) return NameIsTaken(name);
    RETURN_IF_ERROR(Unshelve(caller, name, sink));
    const absl::MutexLock lock(mutex_);
    if (const auto found = named_.find(key); found != named_.end()) {
      if (open.create()) return NameIsTaken(name);
      ++found->second->streams;
      return found->second;
    }
    if (!open.create()) return NoSession(name);
  }
  ASSIGN_OR_RETURN(std::shared_ptr<Session> session, NewSession(caller, open, sink));
  session->streams = 1;
  if (name.empty()) return session;
  {
    const absl::MutexLock lock(mutex_);
    if (!named_.emplace(key, session).second) return NameIsTaken(name);
  }
  Log(Level::kInfo, "session made", {{"session", name}, {"owner", caller.identity}});
  return session;
}

absl::Status Registry::Serve(const Caller& caller, const std::function<bool(v1::Command&)>& receive,
                             EventSink& sink) {
  ASSIGN_OR_RETURN(const Quota::Lease quota_lease, streams_.Take());
  v1::Command command;
  if (!receive(command)) return absl::OkStatus();
  const absl::StatusOr<std::string> id =
      command.has_open() && command.earlier().empty()
          ? NewId()
          : absl::FailedPreconditionError("the first command must be Open");
  absl::StatusOr<std::shared_ptr<Session>> session =
      id.ok() ? Open(caller, command.open(), sink) : id.status();
  if (!session.ok()) {
    environment_.metrics.CountError(InfoOf(session.status()).reason());
    sink.Send(ErrorEvent(command.sequence(), session.status()));
    return absl::OkStatus();
  }
  Connection connection(*id, *std::move(session), sink);
  {
    const absl::MutexLock lock(mutex_);
    connections_[*id] = &connection;
  }
  const absl::Cleanup leave = [&, made = command.open().create()] {
    Leave(*id, *connection.session(), sink.ClientIsGone(), made);
  };
  connection.Greet(command, caller.local);
  while (connection.line().Receive(command, receive)) connection.Handle(command);
  return absl::OkStatus();
}

void Registry::Leave(const std::string& id, Session& session, bool broke_off, bool made) {
  session.leftovers.Leave(id, broke_off, made);
  session.Tidy();
  absl::ReleasableMutexLock lock(mutex_);
  connections_.erase(id);
  session.last_used = Clock::now();
  if (--session.streams > 0 || session.leftovers.session_is_meant_to_stay()) return;
  const auto entry = named_.find({session.owner, session.name});
  if (entry == named_.end() || entry->second.get() != &session) return;
  named_.erase(entry);
  lock.Release();
  Close(session, "session abandoned");
}

absl::Status Registry::Destroy(const Caller& caller, const std::string& name) {
  absl::ReleasableMutexLock lock(mutex_);
  const auto entry = named_.extract({caller.identity, name});
  const bool was_shelved = shelf_.Remove(caller.identity, name);
  lock.Release();
  if (!entry) return was_shelved ? absl::OkStatus() : NoSession(name);
  Close(*entry.mapped(), "session destroyed");
  return absl::OkStatus();
}

void Registry::ExpireNamedSessions(const std::stop_token& stop) {
  const Clock::duration lease = environment_.options.lease;
  while (lease.count() > 0 && !stop.stop_requested()) {
    const Clock::time_point now = Clock::now();
    // No session that is in use, or still to be made, can expire before this.
    Clock::time_point next = now + lease;
    // The time without a daemon does not count.
    if (now < start_ + lease) next = start_ + lease;
    if (now >= start_ + lease && !environment_.lifecycle.draining()) {
      for (const v1::SavedSession& saved : shelf_.List()) {
        if (shelf_.Remove(saved.owner(), saved.name()))
          Log(Level::kInfo, "session expired",
              {{"session", saved.name()}, {"owner", saved.owner()}});
      }
    }
    std::vector<std::shared_ptr<Session>> expired;
    absl::ReleasableMutexLock lock(mutex_);
    std::erase_if(named_, [&](const auto& entry) {
      if (entry.second->streams > 0) return false;
      const Clock::time_point end = entry.second->last_used.load() + lease;
      if (end <= now) expired.push_back(entry.second);
      if (end > now) next = std::min(next, end);
      return end <= now;
    });
    lock.Release();
    if (expired.empty()) SleepFor(stop, next - Clock::now());
    for (const auto& session : expired) Close(*session, "session expired");
  }
}

void Registry::AwaitQuiet(std::chrono::milliseconds quiet, const std::function<bool()>& give_up) {
  uint64_t seen = 0;
  for (Clock::time_point since = Clock::now(); !give_up();) {
    uint64_t activity = 0;
    bool busy = false;
    {
      const absl::MutexLock lock(mutex_);
      if (connections_.empty()) return;
      for (const Connection* connection : std::views::values(connections_)) {
        activity += connection->activity();
        busy |= connection->activity() % 2 != 0;
      }
    }
    if (std::exchange(seen, activity) != activity || busy) since = Clock::now();
    if (!busy && Clock::now() - since >= quiet) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace reprise
