// The calls of a Registry that carry named sessions from one daemon to the next.
#include <algorithm>
#include <ranges>
#include <thread>
#include <vector>

#include "absl/synchronization/notification.h"
#include "server/observe/log.h"
#include "server/session/registry.h"

namespace reprise {
namespace {

void LogNotSaved(const Session& session, std::string_view cause) {
  Log(Level::kError, "session not saved",
      {{"session", session.name}, {"owner", session.owner}, {"cause", cause}});
}

// The sessions that are still to be saved, for a thread that does so and one that watches the time.
class Backlog {
 public:
  explicit Backlog(std::vector<std::shared_ptr<Session>> sessions)
      : sessions_(std::move(sessions)) {}

  std::vector<std::shared_ptr<Session>> sessions() {
    const absl::MutexLock lock(mutex_);
    return sessions_;
  }
  void Settle(const std::shared_ptr<Session>& session, const absl::Status& status) {
    const absl::MutexLock lock(mutex_);
    if (status.ok())
      Log(Level::kInfo, "session saved", {{"session", session->name}, {"owner", session->owner}});
    if (std::erase(sessions_, session) > 0 && !status.ok()) LogNotSaved(*session, status.message());
  }

 private:
  absl::Mutex mutex_;
  std::vector<std::shared_ptr<Session>> sessions_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::Status Registry::Unshelve(const Caller& caller, const std::string& name, EventSink& sink) {
  const Key key = {caller.identity, name};
  {
    const absl::MutexLock lock(mutex_);
    const auto is_free = [&]() ABSL_SHARED_LOCKS_REQUIRED(mutex_) {
      return !unshelving_.contains(key);
    };
    mutex_.Await(absl::Condition(&is_free));
    if (named_.contains(key) || !shelf_.Has(caller.identity, name)) return absl::OkStatus();
    unshelving_.insert(key);
  }
  std::shared_ptr<Session> session;
  const auto load = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const v1::SavedSession saved, shelf_.Describe(caller.identity, name));
    v1::Open open;
    open.set_name(name);
    open.set_kernels(saved.kernels());
    ASSIGN_OR_RETURN(session, NewSession(caller, open, sink));
    return shelf_.Load(session, sink);
  };
  const absl::Status status = load();
  const absl::MutexLock lock(mutex_);
  unshelving_.erase(key);
  if (!status.ok())
    return Within("session " + Quoted(name) + " stays saved, but cannot be brought back", status);
  if (environment_.lifecycle.stopping()) return ShuttingDown();
  // After a crash, an old state must not pass for the latest. It is gone if it has been destroyed.
  if (!shelf_.Remove(caller.identity, name)) return NoSession(name);
  named_.emplace(key, session);
  Log(Level::kInfo, "session restored", {{"session", name}, {"owner", caller.identity}});
  return absl::OkStatus();
}

void Registry::SaveNamedSessions(std::chrono::steady_clock::time_point deadline) {
  std::vector<std::pair<int64_t, std::shared_ptr<Session>>> by_size;
  {
    const absl::MutexLock lock(mutex_);
    for (const auto& session : std::views::values(named_)) {
      if (session->leftovers.session_is_meant_to_stay())
        by_size.emplace_back(session->Summary().device_bytes(), session);
    }
  }
  if (by_size.empty() || !shelf_.exists()) return;
  std::ranges::sort(by_size);
  const auto sessions = std::views::values(by_size);
  Backlog backlog({sessions.begin(), sessions.end()});
  std::optional<Lifecycle::Saving> saving(std::in_place, environment_.lifecycle);

  // A call into the driver or the file system may never return.
  absl::Notification finished;
  const std::jthread timer([&] {
    finished.WaitForNotificationWithTimeout(
        absl::FromChrono(deadline - std::chrono::steady_clock::now()));
    for (const auto& session : backlog.sessions())
      backlog.Settle(session,
                     absl::DeadlineExceededError("there was no time left; raise --save-time"));
    saving.reset();
  });
  const auto late = [&] { return std::chrono::steady_clock::now() >= deadline; };
  // One that is busy must not keep the others waiting.
  for (; !late() && !backlog.sessions().empty();
       std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    for (const auto& session : backlog.sessions()) {
      if (const absl::Status fault = environment_.lifecycle.fault(); !fault.ok()) {
        backlog.Settle(session, fault);
      } else if (!late() && session->lock.TryLock()) {
        const CancellableMutex::Held held(session->lock);
        backlog.Settle(session,
                       session->closed ? NoSession(session->name) : shelf_.Save(session, late));
        // What a client did from now on would be lost.
        session->closed = true;
      }
    }
  }
  finished.Notify();
}

}  // namespace reprise
