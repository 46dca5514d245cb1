#include "server/worker/relay.h"

#include "server/session/errors.h"
#include "server/worker/worker_watchdog.h"

namespace reprise {

absl::Status Relay::Run(const v1::Command& command, const std::function<Demand()>& demand,
                        Visits& visits, EventSink& sink, v1::Reply& reply) {
  Board& board = link_.board();
  board.cancelled = demand() == Demand::kUnwanted;
  WorkerWatchdog worker_watchdog(command);
  const auto ticket = watchdog_.Watch([&] {
    const Demand now = demand();
    if (now == Demand::kUnwanted) board.cancelled = true;
    board.visitors = visits.wanted();
    const uint64_t pulse = board.pulse;
    if (const auto cause =
            worker_watchdog.Look(now, pulse, ReplayHasEnded(), board.waits % 2 != 0, board.overdue))
      Kill(*cause);
  });
  const bool answered = Exchange(command, visits, sink, reply);
  watchdog_.Unwatch(ticket);

  if (answered) {
    const absl::Status status = StatusOf(reply.error());
    if (!absl::IsAborted(status)) return status;
    // The device has faulted, and that process can never use it again.
    Kill(std::string(status.message()));
  }
  if (!child_.AwaitExit()) Kill("its worker process broke the protocol, and was killed");
  if (!std::exchange(lost_, true)) counts_.metrics.CountFault(Metrics::Fault::kWorker);
  return Because("WORKER_ENDED", absl::AbortedError("the session has ended: " + child_.cause()));
}

bool Relay::Exchange(const v1::Command& command, Visits& visits, EventSink& sink,
                     v1::Reply& reply) {
  if (!link_.Send(command)) return false;
  v1::Event event;
  while (true) {
    if (!link_.Receive(event)) return false;
    if (event.has_reply()) break;
    if (event.kind_case() == v1::Event::KIND_NOT_SET) {
      const bool cancelled = link_.board().cancelled;
      visits.Serve(event.sequence() > 1 ? Access::kWholeIterate : Access::kAnyPause);
      link_.board().cancelled = cancelled;
      link_.board().visitors = visits.wanted();
      if (!link_.Send(v1::Command())) return false;
      continue;
    }
    // If the client is gone the rest is still read, since a named session goes on.
    event.has_data() ? sink.SendSoon(event) : sink.Send(event);
  }
  reply = std::move(*event.mutable_reply());
  v1::ListResponse::NamedSession summary;
  if (!link_.Receive(summary)) return false;
  CountCompilations();
  const absl::MutexLock lock(mutex_);
  summary_ = std::move(summary);
  return true;
}

// Those of one command each count with their mean time.
void Relay::CountCompilations() {
  const int64_t total = link_.board().compilations;
  const double total_seconds = link_.board().compile_seconds;
  const int64_t count = total - std::exchange(compilations_, total);
  const double seconds = total_seconds - std::exchange(compile_seconds_, total_seconds);
  counts_.compilations += count;
  for (int64_t k = 0; k < count; ++k) counts_.metrics.CountCompile(seconds / count);
}

void Relay::Close() {
  link_.board().cancelled = true;
  link_.EndSending();
  if (child_.AwaitExit()) return;
  Kill(absl::StrCat("its worker process was stuck ", kGrace.count(),
                    " s after the session was closed, so the worker was killed"));
  child_.AwaitExit();
}

// A process can take long to die inside the GPU's driver, and the client need not wait for that.
void Relay::Kill(const std::string& cause) {
  child_.Kill(cause);
  link_.Break();
}

bool Relay::ReplayHasEnded() const {
  const absl::MutexLock lock(mutex_);
  return link_.board().replays > summary_.replays();
}

v1::ListResponse::NamedSession Relay::Summary() const {
  const bool ended = !child_.cause().empty();
  const absl::MutexLock lock(mutex_);
  v1::ListResponse::NamedSession summary = summary_;
  if (ended) summary.set_device_bytes(0);
  return summary;
}

}  // namespace reprise
